#include "tools/shell/poster.h"

#include <fmt/core.h>

#include "base/ambient.h"

namespace koine::shell {

Duration read_latency_clock(LatencyClock clock) {
  return clock == LatencyClock::Wall ? std::chrono::system_clock::now().time_since_epoch()
                                     : instant_now().time_since_epoch();
}

Result<std::string> encode_properties(const Table& table) {
  Buffer encoded;
  bmq::write_properties(encoded, table, bmq::PropertyStyle::New);
  const auto written = bmq::Properties::parse(encoded.view(), bmq::PropertyStyle::New);
  if ((written ? written->count() : 0) == table.size()) return std::string(encoded.view());
  return Failure{
      "Invalid properties: a message takes at most 255, of 1 MiB in all, whose names differ and "
      "start with a letter or digit"};
}

Result<Poster> Poster::create(Load load, QueuePointer queue) {
  KOINE_TRY(check_pace(load.pace));
  if (!load.counter_name.empty()) load.properties.push_back({load.counter_name, {std::int64_t{0}}});
  const Result<std::string> properties = encode_properties(load.properties);
  if (!properties) return properties.error();
  Pace with_properties = load.pace;
  with_properties.message_size += std::ssize(*properties);
  KOINE_TRY(check_pace(with_properties));
  return Poster(std::move(load), std::move(queue), *properties);
}

Poster::Poster(Load load, QueuePointer queue, const std::string& properties)
    : load_(std::move(load)), queue_(std::move(queue)), due_(instant_now()) {
  std::string alphabet(load_.pace.message_size, '\0');
  for (std::size_t at = 0; at < alphabet.size(); ++at)
    alphabet[at] = static_cast<char>('A' + at % 26);
  payloads_.assign(load_.pace.messages_per_event, alphabet);
  properties_.assign(load_.pace.messages_per_event, properties);
  if (load_.duration > Duration::zero()) end_ = due_ + load_.duration;
}

Outcome Poster::post_due(Session& session) {
  while (!is_done() && session.can_post() && instant_now() >= due_) {
    if (Outcome posted = post_event(session); !posted) return posted;
    if (++events_in_interval_ < load_.pace.events_per_interval) continue;
    events_in_interval_ = 0;
    due_ = std::max(due_ + Millis(load_.pace.interval_ms), instant_now());
  }
  return {};
}

bool Poster::is_done() const {
  return instant_now() >= end_ ||
         (load_.pace.events > 0 && std::cmp_greater_equal(totals_.events, load_.pace.events));
}

Instant Poster::due(Session& session) const {
  if (is_done()) return never;
  return session.can_post() ? std::min(due_, end_) : end_;
}

Outcome Poster::post_event(Session& session) {
  std::vector<Outgoing> messages;
  for (std::size_t index = 0; index < payloads_.size(); ++index) {
    const auto number = static_cast<std::int64_t>(totals_.messages++);
    std::string& payload = payloads_[index];
    if (!load_.pattern.empty()) payload = fmt::format("{}{:09}", load_.pattern, number);
    if (load_.clock != LatencyClock::None) {
      store_big_endian<std::int64_t>(payload.data(), read_latency_clock(load_.clock).count());
    }
    if (!load_.counter_name.empty()) {
      const std::int64_t modulo = load_.counter_modulo;
      load_.properties.back().value = {modulo > 0 ? number % modulo : number};
      properties_[index] = *encode_properties(load_.properties);
    }
    messages.push_back({payload, properties_[index]});
    totals_.payload_bytes += payload.size();
  }
  const std::uint64_t size_before = session.posted_size();
  Outcome posted = session.post(*queue_, messages);
  ++totals_.events;
  totals_.event_bytes += session.posted_size() - size_before;
  return posted;
}

}  // namespace koine::shell
