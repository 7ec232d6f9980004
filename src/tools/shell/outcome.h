#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace koine::shell {

/// libbmq's results. Those from 0 down to -8 are also the broker's.
enum class Code : int {
  InvalidFlags = -101,
  NotReady = -8,
  InvalidArgument = -7,
  Refused = -6,
  NotSupported = -5,
  Canceled = -4,
  NotConnected = -3,
  Timeout = -2,
  Unknown = -1,
  Success = 0,
  AlreadyOpened = 100,
};

struct Outcome {
  Code code = Code::Success;
  std::string description;

  explicit operator bool() const { return code == Code::Success; }
  [[nodiscard]] std::string_view name() const;
  /// As `SUCCESS (0)`.
  [[nodiscard]] std::string result() const;
};

/// Called exactly once, and perhaps before the operation's function returns.
using Done = std::function<void(const Outcome&)>;

}  // namespace koine::shell
