#pragma once

#include <memory>

#include "journal/file/disk.h"
#include "tools/data/item.h"

namespace koine::data {

/// Makes one host's store from items. The store is of no use until `finish` has succeeded.
class StoreBuilder {
 public:
  /// Requires: `disk` is empty, and outlives the builder.
  static Result<std::unique_ptr<StoreBuilder>> create(Disk& disk);

  virtual ~StoreBuilder() = default;

  /// Fails if the item makes no sense after the earlier ones. A queue, an exchange or a binding
  /// may be given again, if it is the same.
  virtual Result<void> add(const item::Item& item) = 0;
  /// No later message takes an offset below those that the queues so far have promised.
  virtual void close_offsets() = 0;
  /// The store's first owner gets an epoch above `epoch`.
  virtual Result<void> finish(Epoch epoch) = 0;
};

}  // namespace koine::data
