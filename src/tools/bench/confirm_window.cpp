#include "tools/bench/confirm_window.h"

#include <fmt/core.h>

#include <bit>
#include <utility>

namespace koine::bench {

ConfirmWindow::ConfirmWindow(std::size_t size) : size_(size), sent_at_(std::bit_ceil(size)) {}

Result<void> ConfirmWindow::confirm(std::uint64_t tag, bool multiple, Instant now,
                                    client::Histogram& latency) {
  // The protocol's way to say "all so far".
  if (multiple && tag == 0) tag = next_tag_ - 1;
  if (tag >= next_tag_) {
    return Failure{fmt::format("protocol error: confirm of tag {}, which was not published", tag)};
  }
  if (!multiple && (tag < oldest_tag_ || slot(tag) == never)) {
    return Failure{fmt::format("protocol error: second confirm of tag {}", tag)};
  }
  for (std::uint64_t each = multiple ? oldest_tag_ : tag; each <= tag; ++each) {
    const Instant sent_at = std::exchange(slot(each), never);
    if (sent_at != never) latency.record(now - sent_at);
  }
  if (multiple) oldest_tag_ = std::max(oldest_tag_, tag + 1);
  while (!empty() && slot(oldest_tag_) == never) ++oldest_tag_;
  return {};
}

}  // namespace koine::bench
