#pragma once

#include <string>
#include <string_view>

#include "tools/shell/latencies.h"
#include "tools/shell/poster.h"

namespace koine::shell {

/// The rows that auto mode prints each second.
class RateTable {
 public:
  RateTable(Log& log, Instant now) : log_(log), printed_at_(now) {}

  [[nodiscard]] Instant due() const { return printed_at_ + std::chrono::seconds(1); }

  /// A row for each of the totals that is given. `latencies` go on the last.
  void print(Instant now, const Totals* produced, const Totals* consumed,
             const Latencies& latencies);

 private:
  Log& log_;
  Instant printed_at_;
  std::uint64_t times_printed_ = 0;
  Totals produced_;
  Totals consumed_;
};

/// `Final stats: ...`, with `latencies` if they are given and there are any.
[[nodiscard]] std::string final_row(std::string_view what, const Totals& totals,
                                    const Latencies* latencies);

}  // namespace koine::shell
