#include "core/log_reading.h"

#include <ranges>

namespace koine {
namespace {

constexpr std::size_t shown_per_call = 64 * kibibyte;
constexpr std::size_t messages_per_load = 16 * kibibyte;

/// Whether the message is in memory, or on its way there.
bool is_coming(const Context& context, const Partition& partition, Offset offset,
               const Entry& entry) {
  return std::ranges::any_of(partition.loading,
                             [offset](Run run) { return run.contains(offset); }) ||
         context.loader.has(entry);
}

/// Starts to read what has left memory among the messages that make up the next `size` bytes.
void load_from(const Context& context, Partition& partition, Offset first, std::size_t size) {
  MessageIndex& index = partition.index;
  std::vector<Extent> extents;
  Run run{first, first};
  std::size_t wanted = 0;
  for (std::size_t count = 0, total = 0; total < size && count < messages_per_load; ++count) {
    const Entry* found = index.find(run.end);
    const Offset offset = found != nullptr ? run.end : index.first_from(run.end);
    if (offset == index.end()) break;
    const Entry& entry = found != nullptr ? *found : *index.find(offset);
    total += entry.size;
    if (count > 0 && total > 2 * size) break;
    run.end = offset + 1;
    if (is_coming(context, partition, offset, entry)) continue;
    wanted += entry.size;
    if (extents.empty()) run.first = offset;
    if (!extents.empty() && extents.back().end() == entry.position) {
      extents.back().size += entry.size;
    } else {
      extents.push_back(entry.extent());
    }
  }
  const auto done = [&state = context.state, id = partition.id, run] {
    if (Partition* loaded = state.find_partition(id)) std::erase(loaded->loading, run);
  };
  if (!extents.empty() && context.loader.load(std::move(extents), done)) {
    partition.loading.push_back(run);
    context.loader.log_window().count_loaded(wanted);
  }
}

/// Keeps a reader supplied in few long reads. A hole that the search misses only makes it wait.
void read_ahead(const Context& context, Partition& partition, Run shown, std::size_t shown_size) {
  LogWindow& window = context.loader.log_window();
  window.count_used(shown_size);
  const std::size_t size = std::min(shown_size, window.size());
  const auto near =
      std::views::iota(shown.end, shown.end + 1 + (2 * shown.size() * size / shown_size));
  const auto missing = std::ranges::partition_point(near, [&](Offset offset) {
    const Entry* entry = partition.index.find(offset);
    return entry == nullptr || is_coming(context, partition, offset, *entry);
  });
  if (missing != near.end()) load_from(context, partition, *missing, 2 * size);
}

/// The next message most likely lies there, in memory that another thread wrote.
void prefetch_after(ByteView stored) {
  constexpr std::size_t line_size = 64;
  const char* const end = stored.data() + stored.size();
  for (std::size_t at = 0; at < std::min(stored.size(), 4 * kibibyte); at += line_size)
    __builtin_prefetch(end + stored.size() + at);
}

bool has_expired(const Queue& queue, const StoredMessage& message, WallTime now) {
  const Millis time_to_live = std::min(queue.rules.message_ttl.value_or(duration_max),
                                       message.time_to_live.value_or(duration_max));
  return queue.spec.kind != QueueKind::Log && message.stored_at + time_to_live <= now;
}

}  // namespace

LogRead read_log(const Context& context, Leases& leases, Partition& partition, Offset& from,
                 const LogVisitor& visit) {
  const Queue& queue = *partition.queue;
  const Offset first = from;
  std::size_t shown_size = 0;
  for (std::size_t count = 0; count < shown_per_call; ++count, ++from) {
    const Entry* found = partition.index.find(from);
    if (found == nullptr) {
      from = std::max(from, partition.index.first_from(from));
      if (from >= partition.index.end()) return LogRead::AtEnd;
      found = partition.index.find(from);
    }
    const Entry entry = *found;
    const auto loaded = context.loader.find(entry);
    if (!loaded && loaded.error() == Loader::Absence::Loading) {
      load_from(context, partition, from, context.loader.log_window().size());
      // A reader that takes a whole load each time would otherwise wait for every one.
      if (shown_size > 0) read_ahead(context, partition, {first, from}, shown_size);
      return LogRead::Loading;
    }
    if (!loaded) {
      context.loader.report_damage(queue, from, entry);
      for (const auto& group : queue.groups)
        leases.accept_run(group->lanes[partition.slot], Run::of(from));
      continue;
    }
    prefetch_after(loaded->stored);
    const StoredMessage& message = loaded->message;
    if (!has_expired(queue, message, context.now.wall) &&
        !visit({.message = message.raw,
                .stored_at = message.stored_at,
                .lease = {.offset = from},
                .queue = &queue.spec,
                .trail = message.trail,
                .ordering_key = message.ordering_key,
                .place = {partition.slot, from}})) {
      if (context.recorder.find(entry.extent())) return LogRead::Stopped;
      break;
    }
    shown_size += entry.size;
  }
  if (shown_size > 0) read_ahead(context, partition, {first, from}, shown_size);
  return LogRead::Stopped;
}

}  // namespace koine
