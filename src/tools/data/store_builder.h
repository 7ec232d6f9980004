#pragma once

#include <memory>

#include "tools/data/item.h"
#include "tools/data/payload_log.h"

namespace koine::data {

/// Makes one host's store from items. The store is of no use until `finish` has succeeded.
class StoreBuilder {
 public:
  static std::unique_ptr<StoreBuilder> create(std::unique_ptr<PayloadLog> log);

  virtual ~StoreBuilder() = default;

  /// Fails if the item makes no sense after the earlier ones. A queue, an exchange or a binding
  /// may be given again, if it is the same.
  virtual Result<void> add(const item::Item& item) = 0;
  /// No later message takes an offset below those that the queues so far have promised.
  virtual void close_offsets() = 0;
  /// The store's first owner gets an epoch above that of every `item::Host`.
  virtual Result<void> finish() = 0;
};

}  // namespace koine::data
