#include "tools/shell/rate_table.h"

#include <fmt/core.h>

#include "tools/client/units.h"
#include "tools/shell/text.h"

namespace koine::shell {
namespace {

constexpr std::uint64_t rows_per_heading = 20;
constexpr std::string_view row_format = "{:<8} |{:>14} |{:>14} |{:>14} ||{:>14} |{:>14} |{:>14}";

std::string rate_row(std::string_view what, const Totals& now, const Totals& before,
                     Duration elapsed) {
  const auto rate = [&](std::uint64_t Totals::* field) {
    return client::per_second(now.*field - before.*field, elapsed);
  };
  return fmt::format(
      row_format, what, client::grouped(rate(&Totals::messages)),
      client::grouped(now.messages - before.messages), describe_size(rate(&Totals::payload_bytes)),
      client::grouped(rate(&Totals::events)), client::grouped(now.events - before.events),
      describe_size(rate(&Totals::event_bytes)));
}

}  // namespace

void RateTable::print(Instant now, const Totals* produced, const Totals* consumed,
                      const Latencies& latencies) {
  const Duration elapsed = now - std::exchange(printed_at_, now);
  if (times_printed_++ % rows_per_heading == 0) {
    log_.row(
        fmt::format(row_format, "Mode", "Msg/s", "Delta", "Bytes/s", "Evt/s", "Delta", "Bytes/s"));
  }
  const std::string spread =
      latencies.empty()
          ? ""
          : fmt::format(" || {} < {} < {}", describe_duration(latencies.min()),
                        describe_duration(latencies.average()), describe_duration(latencies.max()));
  if (produced) {
    log_.row(rate_row("produced", *produced, std::exchange(produced_, *produced), elapsed) +
             (consumed ? "" : spread));
  }
  if (consumed) {
    log_.row(rate_row("consumed", *consumed, std::exchange(consumed_, *consumed), elapsed) +
             spread);
  }
}

std::string final_row(std::string_view what, const Totals& totals, const Latencies* latencies) {
  const auto event_bytes = static_cast<double>(totals.event_bytes);
  const double overhead = std::max(0.0, event_bytes - static_cast<double>(totals.payload_bytes));
  std::string row =
      fmt::format("Final stats: {} {} messages [{}] in {} events [{}] (Protocol: {:.2f}%)", what,
                  totals.messages, describe_size(totals.payload_bytes), totals.events,
                  describe_size(totals.event_bytes), 100 * overhead / std::max(1.0, event_bytes));
  if (latencies && !latencies->empty()) {
    row += fmt::format(" ~ latency {{ {} < {} }}", describe_duration(latencies->min()),
                       describe_duration(latencies->max()));
  }
  return row;
}

}  // namespace koine::shell
