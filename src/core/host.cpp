#include "core/host.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/record_codec.h"

namespace koine {

Result<std::unique_ptr<Host>> Host::open(Journal& journal, HostOptions options,
                                         const Codecs& codecs, const Now& now) {
  auto state = std::make_unique<State>(journal.segment_size());
  const Result<Journal::Claim> claim = journal.claim(replay_into(*state));
  KOINE_TRY(claim);
  return open_replayed(journal, *claim, std::move(state), std::move(options), codecs, now);
}

Journal::Replay Host::replay_into(State& state) {
  return [&state](ByteView records) {
    return record::read_each(records,
                             [&state](const record::Record& it) { return state.apply(it); });
  };
}

Result<std::unique_ptr<Host>> Host::open_replayed(Journal& journal, const Journal::Claim& claim,
                                                  std::unique_ptr<State> state, HostOptions options,
                                                  const Codecs& codecs, const Now& now) {
  state->use().sweep(SIZE_MAX);
  for (const SegmentId segment : state->use().segments()) {
    if (!journal.segments().contains(segment) || segment > claim.head / journal.segment_size()) {
      return Failure{fmt::format("{} is missing, and holds messages", journal.describe(segment))};
    }
  }
  return std::unique_ptr<Host>(
      new Host(journal, claim, std::move(state), std::move(options), codecs, now));
}

Host::Host(Journal& journal, const Journal::Claim& claim, std::unique_ptr<State> state,
           HostOptions options, const Codecs& codecs, const Now& now)
    : options_(std::move(options)),
      codecs_(codecs),
      now_(now),
      state_(std::move(state)),
      recorder_(journal, claim, *state_, options_.limits, now),
      loader_(journal, *state_, recorder_, options_.limits, now),
      history_(options_.limits.history_size, recorder_, codecs, now),
      context_{*state_,         recorder_, loader_,  agenda_, codecs,
               options_.limits, now,       history_, meter_,  parties_},
      topology_(context_, roster_, retention_, logs_, ageing_, options_.policies, options_.tokens),
      reclaimer_(journal, claim, *state_, recorder_, now),
      last_client_(ClientId{claim.epoch} << 40) {
  topology_.drop_transient();
  for (const auto& [id, queue] : state_->queues()) resume(*queue);
  for (const auto& [id, exchange] : state_->exchanges()) topology_.apply_policy(*exchange);
  for (const auto& [name, spec] : options_.builtin_exchanges) {
    std::ignore = topology_.create_exchange(name, spec);
  }
}

void Host::resume(Queue& queue) {
  topology_.apply_policy(queue);
  for (const auto& group : queue.groups) {
    group_expiry_.resume(*group);
    for (Lane& lane : group->lanes) {
      if (lane.doomed) agenda_.doomed.push_back(lane);
      // Older stores have no record of a first consumer.
      if (lane.horizon > 0 && !queue.keeping) context_.mark_worked(*group);
      dispatcher_.recover(lane);
    }
  }
  topology_.watch(queue);
  lists_.resume(queue);
}

void Host::advance() {
  if (failure()) return;
  if (!stopping_) {
    loader_.advance();
    topology_.advance();
    leases_.advance();
    retention_.advance();
    state_->identities().forget_expired(now_.wall);
    logs_.advance();
    ageing_.advance();
    group_expiry_.advance();
    delays_.advance();
    dead_letters_.advance();
    redrives_.advance();
    dispatcher_.advance();
    lists_.advance();
    key_expiry_.advance();
  }
  recorder_.commit();
  reclaimer_.advance();
}

Instant Host::deadline() const {
  if (failure()) return never;
  const Instant journal = std::min(recorder_.deadline(), reclaimer_.deadline());
  if (stopping_) return journal;
  return std::min({journal, loader_.deadline(), topology_.deadline(), leases_.deadline(),
                   retention_.deadline(), logs_.deadline(), ageing_.deadline(),
                   group_expiry_.deadline(), delays_.deadline(), dead_letters_.deadline(),
                   dispatcher_.deadline(), lists_.deadline(), key_expiry_.deadline(),
                   redrives_.deadline()});
}

void Host::stop() {
  stopping_ = true;
  topology_.stop();
  leases_.stop();
  dispatcher_.stop();
  recorder_.demand(recorder_.barrier());
  reclaimer_.stop();
}

bool Host::has_stopped() const {
  return recorder_.durable() >= recorder_.barrier() && reclaimer_.has_stopped();
}

}  // namespace koine
