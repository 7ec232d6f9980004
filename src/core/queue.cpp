#include "core/queue.h"

#include <algorithm>

namespace koine {

std::uint64_t Group::ready_count() const {
  std::uint64_t count = 0;
  for (const Lane& lane : lanes) count += lane.ready_count();
  return count;
}

bool Group::has_ready_consumer() const {
  return std::ranges::any_of(selections,
                             [](const auto& it) { return it->next_ready() != nullptr; });
}

bool Group::admits(const Codecs& codecs, const RawMessage& message) const {
  const auto takes = [&](const Filter& filter) { return filter.matches(codecs, message); };
  if (!filters.empty()) return std::ranges::any_of(filters, takes);
  return std::ranges::any_of(consumers, [&takes](const Consumer& consumer) {
    const ConsumerSpec& spec = consumer.spec;
    return !spec.is_listener ||
           (spec.credit.messages > 0 && spec.credit.bytes > 0 &&
            spec.priority == *consumer.listener_priorities->rbegin() && takes(spec.filter));
  });
}

std::vector<FilterSource> sources_of(std::span<const Filter> filters) {
  std::vector<FilterSource> sources(filters.size());
  std::ranges::transform(filters, sources.begin(), &Filter::source);
  return sources;
}

bool Queue::has_doomed() const {
  return std::ranges::any_of(groups, [](const auto& group) {
    return std::ranges::any_of(group->lanes, [](const Lane& lane) {
      return lane.doomed && !std::ranges::all_of(*lane.doomed, &OffsetSet::empty);
    });
  });
}

void Queue::resume_publishers() {
  while (!paused.empty()) {
    Pausable& publisher = paused.front();
    paused.pop_front();
    publisher.on_resume();
  }
}

Group* Queue::find_group(std::string_view group_name) const {
  for (const auto& group : groups) {
    if (group->name == group_name) return group.get();
  }
  return nullptr;
}

std::size_t Queue::consumer_count() const {
  std::size_t count = 0;
  for (const auto& group : groups) count += group->consumer_count;
  return count;
}

}  // namespace koine
