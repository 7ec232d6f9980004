#include "tools/operate/scan.h"

#include <unistd.h>

#include <cstdio>

#include "base/ambient.h"
#include "tools/client/process.h"
#include "tools/client/units.h"

namespace koine::operate {
namespace {

constexpr Millis call_time{250};
constexpr Millis redraw_period{200};
constexpr Millis line_period{2000};
constexpr std::string_view erase_line = "\r\x1b[K";

Instant next_progress(const Screen& screen) {
  return instant_now() + (screen.can_redraw ? redraw_period : line_period);
}

/// Progress that cannot be shown is no reason to stop the work.
void write_progress(const std::string& text) { std::ignore = std::fputs(text.c_str(), stderr); }

}  // namespace

Query query_of(const Selection& selection) {
  Query query;
  add_group(query, selection.group);
  for (const std::string& ref : selection.refs) query.push_back({"ref", ref});
  for (const std::string& id : selection.ids) query.push_back({"id", id});
  add_given(query, "search", selection.search);
  add_given(query, "filter", selection.filter);
  add_given(query, "selector", selection.selector);
  add_given(query, "reason", selection.reason);
  add_given(query, "from", selection.from);
  return query;
}

bool has_conditions(const Selection& selection) {
  return query_of(selection).size() > (selection.group.empty() ? 0U : 1U);
}

Scan::Scan(Api& api, Request request, std::string cursor)
    : api_(api),
      request_(std::move(request)),
      cursor_(std::move(cursor)),
      screen_(Screen::of(STDERR_FILENO)),
      progress_due_(next_progress(screen_)) {
  client::prepare_process();
}

Result<Json> Scan::next(std::optional<std::uint64_t> limit) {
  if (const Result<void> undisturbed = client::wait_for({}, {}); !undisturbed) {
    was_interrupted_ = true;
    return undisturbed.error();
  }
  Request request = request_;
  request.query.push_back({"time_limit_ms", std::to_string(call_time.count())});
  if (limit) request.query.push_back({"limit", std::to_string(*limit)});
  add_given(request.query, "cursor", cursor_);
  Result<Json> page = api_.call(request);
  KOINE_TRY(page);
  cursor_ = text_at(*page, "next");
  is_finished_ = cursor_.empty();
  scanned_ += count_at(*page, "scanned");
  total_ = std::max({total_, scanned_, count_at(*page, "total")});
  return page;
}

void Scan::show_progress(std::string_view so_far) {
  if (is_finished_ || instant_now() < progress_due_) return;
  progress_due_ = next_progress(screen_);
  const std::string line = fmt::format("koine: looked at {} of about {} ({}%), {}",
                                       client::grouped(scanned_), client::grouped(total_),
                                       scanned_ * 100 / std::max<std::uint64_t>(total_, 1), so_far);
  is_line_shown_ = screen_.can_redraw;
  write_progress(is_line_shown_ ? std::string(erase_line) + cut_to(line, screen_.width - 1)
                                : line + '\n');
}

void Scan::hide_progress() {
  if (std::exchange(is_line_shown_, false)) write_progress(std::string(erase_line));
}

}  // namespace koine::operate
