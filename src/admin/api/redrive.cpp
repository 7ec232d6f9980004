#include <map>

#include "admin/api/obituary.h"
#include "admin/api/revival.h"
#include "admin/api/routes.h"
#include "admin/api/walk.h"
#include "base/text.h"
#include "core/state.h"

namespace koine::admin::api {

namespace {

/// Past this many kinds, the rest are counted together.
constexpr std::size_t outcomes_max = 100;

/// A worker may know its queue without the prefix that its framework gives to every name.
std::string home_of_job(const State& state, const Queue& source, const std::string& named) {
  const std::size_t start = named.empty() ? 0 : source.name.rfind(named);
  if (start == 0 || start == std::string::npos || source.name[start - 1] != ':') return named;
  const std::string prefixed = source.name.substr(0, start) + named;
  return state.find_queue(prefixed) != nullptr || state.find_queue(named) == nullptr ? prefixed
                                                                                     : named;
}

class Redriving {
 public:
  Outcome go_on(Call& call) {
    const Handled<Visit*> visit = call.visit();
    const Handled<std::uint64_t> limit = call.number("limit", UINT64_MAX, 1, UINT64_MAX);
    const Handled<bool> dry_run = call.flag("dry_run");
    const Handled<bool> bypass = call.flag("bypass");
    KOINE_TRY(visit);
    KOINE_TRY(limit);
    KOINE_TRY(dry_run);
    KOINE_TRY(bypass);
    is_dry_ = *dry_run;
    bypass_ = *bypass;
    to_ = call.text("to");
    // It may be a script's variable that was never set, and would then take every message.
    for (const char* name : {"search", "filter", "selector", "to"}) {
      if (call.text(name) == "")
        return bad_request("{} is empty. Leave it out, or give it a value.", name);
    }
    OperatorHandle host = (*visit)->operate();
    const Handled<Queue*> source = handled(host.open(call.part(0)), **visit, call.part(0));
    KOINE_TRY(source);
    if ((*source)->spec.kind == QueueKind::Log)
      return conflict("A stream gives up messages only by age and size.");
    if ((*source)->work_group() == nullptr && !call.text("group"))
      return conflict("{} is a topic, so name one of its groups.", in_quotes(call.part(0)));

    ScanSpec spec = spec_for({MessageState::Ready});
    spec.is_bounded = true;
    // A message is taken from one group, so the view is never that of several.
    spec.group = "";
    KOINE_TRY(walk_.start(call, std::move(spec)));
    const auto see = [&](const Queue& queue, const Sight& sight) -> Handled<bool> {
      if (moved_count_ == *limit) return false;
      // It may be one that has been redriven, and has died again.
      if (sight.message.stored_at > walk_.began_at()) return true;
      const Handled<std::optional<Failure>> failure = move(**visit, queue, sight);
      KOINE_TRY(failure);
      if (*failure)
        ++skipped_[skipped_.size() < outcomes_max || skipped_.contains((*failure)->message)
                       ? (*failure)->message
                       : "of other reasons"];
      return true;
    };
    KOINE_TRY(walk_.go_on(call, see));
    if (!is_dry_ && walk_.is_finished()) host.tidy(**source);
    return json_reply(report());
  }

 private:
  /// Gives the reason that the message stays, if it does.
  Handled<std::optional<Failure>> move(const Visit& visit, const Queue& source,
                                       const Sight& sight) {
    OperatorHandle host = visit.operate();
    // Storing anything may move the bytes that were found.
    copy_.assign(sight.stored);
    StoredMessage message = parse_stored(copy_).value_or(StoredMessage{});
    const Trail trail = decode_trail(message.trail);
    std::optional<std::string> chosen = to_;
    if (!chosen && trail.deaths.empty()) {
      if (const auto obituary = obituary_of(message))
        chosen = home_of_job(host.state(), source, obituary->queue);
    }
    if (const Result<void> made =
            revival_.make(host.codecs(), message.raw, !trail.deaths.empty(), bypass_);
        !made)
      return made.error();
    message.raw = revival_.message();

    if (!is_dry_) {
      const Answer<void> room =
          host.admit(std::max(copy_.size(), message.raw.head.size() + message.raw.body.size()));
      if (!room && room.error() == Error::Busy) return Fault{};
      if (!room) return Failure{"the disk is full"};
    }
    // A list that is empty does not exist.
    const std::string name =
        chosen.value_or(trail.deaths.empty() ? "" : trail.deaths.front().queue);
    if (message.raw.format == Format::Redis && !to_ && !name.empty() && host.may_write(name) &&
        host.state().find_queue(name) == nullptr) {
      if (is_dry_) return count_move(name, std::nullopt);
      const Answer<QueueKind> made = visit.handle->ensure_queue(name, {.implicit = true});
      if (!made && made.error() == Error::Busy) return Fault{};
    }

    const Result<Homecoming> home = host.find_home(source, message.raw, trail, chosen);
    if (!home) return home.error();
    if (!is_dry_) {
      if (const Result<void> moved = host.redrive(sight, message, *home, revival_.headers());
          !moved)
        return moved.error();
    }
    return count_move(name,
                      home->group != nullptr ? std::optional(home->group->name) : std::nullopt);
  }

  std::optional<Failure> count_move(const std::string& queue,
                                    const std::optional<std::string>& group) {
    ++moved_count_;
    ++destinations_[{queue, group}];
    return std::nullopt;
  }

  [[nodiscard]] Json report() const {
    Json answer = walk_.progress();
    answer.update(
        {{"moved", moved_count_}, {"destinations", Json::array()}, {"skipped", Json::array()}});
    for (const auto& [home, count] : destinations_) {
      answer["destinations"].push_back(
          {{"queue", home.first}, {"group", json_of(home.second)}, {"count", count}});
    }
    for (const auto& [reason, count] : skipped_)
      answer["skipped"].push_back({{"reason", reason}, {"count", count}});
    return answer;
  }

  bool is_dry_ = false;
  bool bypass_ = false;
  std::optional<std::string> to_;

  Walk walk_;
  Revival revival_;
  std::string copy_;
  std::uint64_t moved_count_ = 0;
  std::map<std::pair<std::string, std::optional<std::string>>, std::uint64_t> destinations_;
  std::map<std::string, std::uint64_t> skipped_;
};

}  // namespace

Outcome redrive(Call& call) { return call.state<Redriving>().go_on(call); }

}  // namespace koine::admin::api
