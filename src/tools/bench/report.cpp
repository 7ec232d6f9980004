#include "tools/bench/report.h"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <array>

#include "tools/client/units.h"

namespace koine::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array percentiles{50.0, 90.0, 99.0, 99.9};

/// A message counts when it has gone as far as this run takes it.
std::uint64_t rate(const Options& options, const Report& report) {
  return client::per_second(options.consumes() ? report.tally.delivered : report.tally.published,
                            report.elapsed);
}

std::string latency_line(std::string_view label, const client::Histogram& latency) {
  if (latency.count() == 0) return "";
  std::string line = fmt::format("{:<21}", label);
  for (const double percent : percentiles) {
    line += fmt::format("p{:g} {:.3f}  ", percent,
                        client::in_milliseconds(latency.percentile(percent)));
  }
  return line + fmt::format("max {:.3f} ms\n", client::in_milliseconds(latency.max()));
}

Json latency_json(const client::Histogram& latency) {
  if (latency.count() == 0) return nullptr;
  Json json;
  for (const double percent : percentiles) {
    json[fmt::format("p{:g}", percent)] = client::in_milliseconds(latency.percentile(percent));
  }
  json["max"] = client::in_milliseconds(latency.max());
  return json;
}

}  // namespace

std::string format_text(const Options& options, const Report& report) {
  if (report.elapsed == Duration::zero()) return "";
  const Tally& tally = report.tally;
  std::string text =
      fmt::format("Broker               {}\n", report.broker.empty() ? "unnamed" : report.broker);
  text += fmt::format("Messages             {} published, {} confirmed, {} delivered in {:.2f} s\n",
                      client::grouped(tally.published), client::grouped(tally.confirmed()),
                      client::grouped(tally.delivered), client::in_seconds(report.elapsed));
  text += fmt::format(
      "Rate                 {} msg/s {}, {} bytes each\n", client::grouped(rate(options, report)),
      options.consumes() ? "delivered" : "published", client::grouped(options.size));
  text += latency_line("Publish to delivery", tally.delivery_latency);
  text += latency_line("Publish to confirm", tally.confirm_latency);
  text += fmt::format(
      "Client CPU           {:.2f} s, {:.0f}% of a core\n", client::in_seconds(report.cpu_time),
      100 * client::in_seconds(report.cpu_time) / client::in_seconds(report.elapsed));
  if (options.consumes() && !report.failure) {
    text += "Checks               none lost, repeated, damaged or out of order\n";
  }
  return text;
}

std::string format_json(const Options& options, const Report& report) {
  const Json json{
      {"error", report.failure ? Json(report.failure->message) : Json()},
      {"broker", report.broker},
      {"size", options.size},
      {"published", report.tally.published},
      {"confirmed", report.tally.confirmed()},
      {"delivered", report.tally.delivered},
      {"started_at_unix_ms", report.started_at.time_since_epoch().count()},
      {"seconds", client::in_seconds(report.elapsed)},
      {"cpu_seconds", client::in_seconds(report.cpu_time)},
      {"messages_per_second", rate(options, report)},
      {"delivery_latency_ms", latency_json(report.tally.delivery_latency)},
      {"confirm_latency_ms", latency_json(report.tally.confirm_latency)},
  };
  // A broker's reply text need not be UTF-8.
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace koine::bench
