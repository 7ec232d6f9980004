#pragma once

#include <string>
#include <string_view>

#include "tools/client/histogram.h"

namespace koine::shell {

class Latencies {
 public:
  void record(Duration latency);

  [[nodiscard]] bool empty() const { return histogram_.count() == 0; }
  /// Each is zero if there are none.
  [[nodiscard]] Duration min() const { return min_; }
  [[nodiscard]] Duration average() const;
  [[nodiscard]] Duration max() const { return histogram_.max(); }

  /// The JSON of `--latency-report`.
  [[nodiscard]] std::string report(std::string_view origin) const;

 private:
  client::Histogram histogram_;
  Duration min_{};
  std::chrono::duration<double, std::nano> sum_{};
};

}  // namespace koine::shell
