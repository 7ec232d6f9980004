#include "tools/shell/latencies.h"

#include <nlohmann/json.hpp>

namespace koine::shell {

void Latencies::record(Duration latency) {
  min_ = empty() ? latency : std::min(min_, latency);
  sum_ += latency;
  histogram_.record(latency);
}

Duration Latencies::average() const {
  return empty() ? Duration::zero() : std::chrono::round<Duration>(sum_ / histogram_.count());
}

std::string Latencies::report(std::string_view origin) const {
  nlohmann::ordered_json json{{"origin", origin},
                              {"min", min().count()},
                              {"max", max().count()},
                              {"avg", average().count()},
                              {"median", histogram_.percentile(50).count()}};
  for (int percent = 99; percent >= 95; --percent) {
    json[std::to_string(percent) + "percentile"] = histogram_.percentile(percent).count();
  }
  auto& points = json["dataPoints"] = nlohmann::ordered_json::object();
  for (const auto& [latency, count] : histogram_.counts()) {
    points[std::to_string(latency.count())] = count;
  }
  return json.dump(2) + '\n';
}

}  // namespace koine::shell
