#pragma once

#include <chrono>
#include <memory>
#include <string_view>

namespace koine::sdk {

/// The ids of the jobs that have succeeded. A worker that has one skips a job that it holds. It is
/// no lock: two deliveries at the same moment may both run. Any thread may call it, and it throws
/// if it cannot answer.
class IdempotencyStore {
 public:
  virtual ~IdempotencyStore() = default;

  [[nodiscard]] virtual bool seen(std::string_view id) = 0;
  virtual void remember(std::string_view id) = 0;
  virtual void forget(std::string_view id) = 0;
};

/// `url` is `memory://`, `redis://...`, `sqlite://PATH` or `postgresql://...`. An id is kept for
/// `keep_for`, or for good if that is zero. In memory only the last million are kept.
[[nodiscard]] std::shared_ptr<IdempotencyStore> open_idempotency_store(
    std::string_view url, std::chrono::milliseconds keep_for = {});

}  // namespace koine::sdk
