#include "core/delays.h"

#include <algorithm>

namespace koine {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t routes_per_turn = 1024;
constexpr Millis routing_retry_interval = 250ms;
/// A full queue is tried again less often, the longer the message has waited.
constexpr Millis refused_pause_min = 1s;
constexpr Millis refused_pause_max = 60s;
/// Messages that fall due this soon are read with the one that is needed now.
constexpr Millis read_ahead_time = 100ms;
constexpr std::size_t read_ahead_messages_max = 2048;

}  // namespace

void Delays::advance() {
  const auto& delayed = context_.state.delayed();
  if (awaits_disk()) return;
  retry_at_ = {};
  for (std::size_t count = 0; count < routes_per_turn; ++count) {
    if (delayed.empty() || delayed.begin()->due > context_.now.wall) return;
    if (!route(record::Delayed(*delayed.begin()))) {
      retry_at_ = context_.now.instant + routing_retry_interval;
      disk_progress_ = context_.disk_progress();
      return;
    }
  }
}

Instant Delays::deadline() const {
  const auto& delayed = context_.state.delayed();
  if (delayed.empty()) return never;
  return awaits_disk() ? retry_at_ : context_.instant_of(delayed.begin()->due);
}

bool Delays::awaits_disk() const {
  return context_.now.instant < retry_at_ && disk_progress_ == context_.disk_progress();
}

bool Delays::route(const record::Delayed& delayed) {
  std::vector<Id> refusing;
  Millis pause{};
  const Entry* found = index().find(delayed.ticket);
  if (context_.recorder.is_too_busy_to_copy(found)) return false;
  const Entry entry = found != nullptr ? *found : Entry{};
  const auto loaded = found != nullptr ? context_.loader.find(entry) : Loader::Absence::Gone;
  if (loaded) {
    if (!context_.recorder.admit(entry.size)) return false;
    copy_.append(loaded->stored);
    const StoredMessage message = parse_stored(copy_.view()).value_or(StoredMessage{});
    context_.history.note(context_.state.delay_queue()->partitions.front(),
                          {.happening = Happening::FellDue, .offset = delayed.ticket});
    refusing = publisher_.forward_delayed(message, delayed.exchange);
    pause = std::clamp((context_.now.wall - message.stored_at) / 8, refused_pause_min,
                       refused_pause_max);
    copy_.reset(scratch_capacity_kept);
  } else if (loaded.error() == Loader::Absence::Loading) {
    read_ahead();
    return false;
  } else {
    context_.loader.report_damage(*context_.state.delay_queue(), delayed.ticket, entry);
  }
  for (const Id queue : refusing) {
    // It takes a new ticket for the same bytes, so that those behind it are not held up.
    const std::array target{record::Target{context_.state.delay_queue()->id, index().end()}};
    context_.recorder.record(record::Published{entry, target});
    context_.recorder.record(record::Delayed{context_.now.wall + pause, target[0].offset, queue});
  }
  context_.recorder.record(record::Undelayed{delayed});
  return true;
}

void Delays::read_ahead() {
  if (loading_) return;
  std::vector<Extent> extents;
  std::size_t size = 0;
  std::size_t count = 0;
  for (const record::Delayed& delayed : context_.state.delayed()) {
    if (delayed.due > context_.now.wall + read_ahead_time || ++count > read_ahead_messages_max)
      break;
    const Entry* entry = index().find(delayed.ticket);
    if (entry == nullptr || context_.recorder.find(entry->extent())) continue;
    size += entry->size;
    if (!extents.empty() && size > context_.loader.window_size_max()) break;
    extents.push_back(entry->extent());
  }
  loading_ = context_.loader.load(std::move(extents), [this] { loading_ = false; });
}

MessageIndex& Delays::index() const {
  return context_.state.delay_queue()->partitions.front().index;
}

}  // namespace koine
