#pragma once

#include "journal/journal.h"
#include "tools/data/report.h"

namespace koine::data {

/// Where a walk finds the bytes of one host's messages.
class PayloadSource {
 public:
  virtual ~PayloadSource() = default;

  /// The reads until the next call will be among these.
  virtual Result<void> expect(std::vector<Extent> extents) = 0;
  /// What is lost reads as zeros. The view lasts until the next call.
  virtual Result<ByteView> read(Extent extent) = 0;
  [[nodiscard]] virtual Fault fault_at(Position position, std::string what) const = 0;
};

}  // namespace koine::data
