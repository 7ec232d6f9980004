#include "admin/api/walk.h"

#include <re2/re2.h>

#include "admin/api/views.h"

namespace koine::admin::api {

ScanSpec spec_for(std::initializer_list<MessageState> states) {
  ScanSpec spec;
  for (const MessageState state : states) spec.states.set(static_cast<std::size_t>(state));
  return spec;
}

Handled<> Walk::start(Call& call, ScanSpec spec) {
  if (scan_) return {};
  constexpr std::uint64_t day_ms = 86'400'000;
  const Handled<Criteria> criteria = Criteria::of(call);
  const Handled<std::uint64_t> time_limit = call.number("time_limit_ms", day_ms, 1, day_ms);
  KOINE_TRY(criteria);
  KOINE_TRY(time_limit);
  criteria_ = *criteria;
  time_limit_ = Millis(*time_limit);
  if (const std::optional<std::string> group = call.text("group")) spec.group = group;
  for (const std::string& ref : call.texts("ref")) {
    const Handled<Place> place = parse_ref(ref);
    KOINE_TRY(place);
    spec.places.insert(*place);
  }

  ScanCursor cursor;
  began_at_ = call.gate().wall_time();
  if (const std::string text = call.text("cursor").value_or(""); !text.empty()) {
    static const RE2 form(R"((\d{1,4})\.(\d{1,18})\.(\d{1,18})\.(\d{1,15})\.(\d{1,15}))");
    std::int64_t due = 0;
    std::int64_t began = 0;
    if (!RE2::FullMatch(text, form, &cursor.rank, &cursor.offset, &cursor.end, &due, &began)) {
      return bad_request("The cursor is not one that an answer gave as its `next`.");
    }
    cursor.due = WallTime(Millis(due));
    began_at_ = WallTime(Millis(began));
  }
  scan_.emplace(std::move(spec), cursor);
  return {};
}

Handled<> Walk::go_on(Call& call, const Visitor& visitor) {
  const Handled<Visit*> visit = call.visit();
  KOINE_TRY(visit);
  KOINE_CHECK(scan_.has_value());
  OperatorHandle host = (*visit)->operate();
  const Handled<Queue*> queue =
      handled(host.open(call.part(0), scan_->spec().group), **visit, call.part(0));
  KOINE_TRY(queue);
  if (total_count_ == 0) total_count_ = scan_->size(**queue);

  for (Sight sight;;) {
    const Scan::Step step = host.next(*scan_, **queue, sight);
    is_finished_ = step == Scan::Step::End;
    if (is_finished_) return {};
    if (step == Scan::Step::Loading) return Fault{};
    if (step == Scan::Step::Found) {
      const Handled<bool> goes_on =
          criteria_.matches(host.codecs(), sight.message) ? visitor(**queue, sight) : true;
      if (!goes_on || !*goes_on) scan_->step_back();
      KOINE_TRY(goes_on);
      if (!*goes_on) return {};
      ++scanned_count_;
    }
    if (!call.is_slice_over()) continue;
    if (call.age() >= time_limit_) return {};
    return call.pause();
  }
}

Json Walk::progress() const {
  Json next;
  if (scan_ && !is_finished_) {
    const ScanCursor& cursor = scan_->cursor();
    next = fmt::format("{}.{}.{}.{}.{}", cursor.rank, cursor.offset, cursor.end,
                       cursor.due.time_since_epoch().count(), began_at_.time_since_epoch().count());
  }
  return {{"next", std::move(next)}, {"scanned", scanned_count_}, {"total", total_count_}};
}

}  // namespace koine::admin::api
