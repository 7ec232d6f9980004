#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace koine::sdk {

/// The retry tiers that BabelQueue recommends, which a URL names as `retry_tiers_ms=default`.
inline constexpr std::array<std::chrono::milliseconds, 4> default_retry_tiers{
    std::chrono::seconds(5), std::chrono::seconds(30), std::chrono::minutes(5),
    std::chrono::minutes(30)};

/// Moves the records of Kafka's retry topics back to their queues as they fall due. A worker whose
/// URL has tiers does so itself, unless the URL says `reinject=0`. Needs the Kafka transport.
class Reinjector {
 public:
  /// `url` has the `retry_tiers_ms` of those who write to `queues`. Throws `Error` if it is wrong.
  /// Connects only when it runs.
  Reinjector(std::string_view url, const std::vector<std::string>& queues);
  Reinjector(const Reinjector&) = delete;
  Reinjector& operator=(const Reinjector&) = delete;
  ~Reinjector();

  /// Works until `stop`, and returns how many records it moved. It reconnects for as long as it
  /// must, but throws `Error` if the first connection fails or the broker refuses it.
  std::size_t run();

  /// Ends `run` for good, even one that has yet to begin. Any thread may call it.
  void stop();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace koine::sdk
