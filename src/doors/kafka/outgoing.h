#pragma once

#include "access/host_handle.h"
#include "wire/kafka/record.h"

namespace koine::kafka {

/// Shows messages from any door as records.
class RecordMaker {
 public:
  explicit RecordMaker(const HostHandle& handle) : handle_(handle) {}

  /// It lasts until the next call, and no longer than the delivery's views.
  [[nodiscard]] const Record& record_of(const Delivery& delivery);

 private:
  const HostHandle& handle_;
  Record record_;
  std::optional<std::string> key_;
  Buffer headers_;
  std::string body_;
};

}  // namespace koine::kafka
