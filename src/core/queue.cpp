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

bool Group::admits(const Codecs& codecs, const RawMessage& message, std::uint64_t& effort) const {
  const auto takes = [&](const Filter& filter) { return filter.matches(codecs, message, effort); };
  // A publish cannot be done in slices. So past this, a filter that a consumer also has is left to
  // the dispatcher.
  constexpr std::uint64_t effort_max = 4'000'000;
  const auto may_take = [&](const Filter& filter) { return effort >= effort_max || takes(filter); };
  const bool has_listeners = !consumers.empty() && consumers.front().spec.is_listener;
  if (!has_listeners) {
    // Neither an operator's filters nor rules are any consumer's.
    const bool is_own = is_planned || (!filters.empty() &&
                                       filters.front().source().language == FilterLanguage::Rule);
    return is_own ? std::ranges::any_of(filters, takes) : std::ranges::any_of(filters, may_take);
  }
  if (!filters.empty() && std::ranges::none_of(filters, takes)) return false;
  return std::ranges::any_of(consumers, [&](const Consumer& consumer) {
    ++effort;
    const ConsumerSpec& spec = consumer.spec;
    return !spec.is_listener ||
           (spec.credit.messages > 0 && spec.credit.bytes > 0 &&
            spec.priority == *consumer.listener_priorities->rbegin() && may_take(spec.filter));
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
  return group_name == keeper_name ? nullptr : find_any_group(group_name);
}

Group* Queue::find_any_group(std::string_view group_name) const {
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

Group* main_group_of(const Queue& queue) {
  const bool has_others = std::ranges::any_of(
      queue.groups, [](const auto& it) { return !it->name.empty() && !it->is_keeper(); });
  return queue.is_worked || !has_others ? queue.work_group() : nullptr;
}

bool is_for_clients(const Group& group) {
  const Queue& queue = *group.queue;
  return !group.is_keeper() &&
         (!group.name.empty() || !queue.keeping || main_group_of(queue) != nullptr);
}

}  // namespace koine
