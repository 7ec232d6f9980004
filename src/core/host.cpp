#include "core/host.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/record_codec.h"

namespace koine {

Result<std::unique_ptr<Host>> Host::open(Journal& journal, HostOptions options,
                                         const Codecs& codecs, const Now& now) {
  auto state = std::make_unique<State>(journal.segment_size());
  const Result<Journal::Claim> claim = journal.claim([&state](ByteView records) {
    return record::read_each(records,
                             [&state](const record::Record& it) { return state->apply(it); });
  });
  KOINE_TRY(claim);
  state->use().sweep(SIZE_MAX);
  for (const SegmentId segment : state->use().segments()) {
    if (!journal.segments().contains(segment) || segment > claim->head / journal.segment_size()) {
      return Failure{fmt::format("{} is missing, and holds messages", journal.describe(segment))};
    }
  }
  return std::unique_ptr<Host>(
      new Host(journal, *claim, std::move(state), std::move(options), codecs, now));
}

Host::Host(Journal& journal, const Journal::Claim& claim, std::unique_ptr<State> state,
           HostOptions options, const Codecs& codecs, const Now& now)
    : options_(std::move(options)),
      codecs_(codecs),
      now_(now),
      state_(std::move(state)),
      recorder_(journal, claim, *state_, options_.limits, now),
      loader_(journal, *state_, recorder_, options_.limits, now),
      dispatcher_(*state_, recorder_, loader_, options_.limits, now),
      publisher_(*state_, recorder_, dispatcher_, codecs),
      topology_(*state_, recorder_, dispatcher_, options_.limits),
      reclaimer_(journal, claim, *state_, recorder_, now) {
  topology_.drop_transient();
  dispatcher_.resume_after_recovery();
  for (const auto& [name, spec] : options_.builtin_exchanges) {
    std::ignore = topology_.create_exchange(name, spec);
  }
}

void Host::advance() {
  if (failure()) return;
  loader_.advance();
  dispatcher_.advance();
  recorder_.commit();
  reclaimer_.advance();
}

Instant Host::deadline() const {
  if (failure()) return never;
  return std::min(
      {recorder_.deadline(), loader_.deadline(), dispatcher_.deadline(), reclaimer_.deadline()});
}

void Host::stop() {
  dispatcher_.stop();
  recorder_.demand(recorder_.barrier());
  reclaimer_.stop();
}

bool Host::has_stopped() const {
  return recorder_.durable() >= recorder_.barrier() && reclaimer_.has_stopped();
}

}  // namespace koine
