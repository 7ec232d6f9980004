#include "core/roster.h"

namespace koine {

Answer<Consumer*> Roster::add(Group& group, const ConsumerSpec& spec, Sink& sink) {
  const bool has_others = !group.consumers.empty();
  if ((spec.exclusive && (has_others || group.queue->spec.single_active)) ||
      (has_others && group.consumers.front().spec.exclusive)) {
    return Error::ConsumerConflict;
  }
  if (consumers_.size() >= context_.limits.consumers) return Error::LimitReached;
  Consumer& consumer = *(consumers_[next_id_] = std::make_unique<Consumer>());
  consumer.id = next_id_++;
  consumer.spec = spec;
  consumer.group = &group;
  consumer.sink = &sink;
  group.consumers.push_back(consumer);
  ++group.consumer_count;
  wake(consumer);
  return &consumer;
}

void Roster::remove(Consumer& consumer) {
  Group& group = *consumer.group;
  const std::int32_t priority = consumer.spec.priority;
  --group.consumer_count;
  consumers_.erase(consumers_.find(consumer.id));
  if (group.lines[priority].empty()) group.lines.erase(priority);
  if (group.consumers.empty()) return;
  wake(group.consumers.front());
  // What was kept for it is anybody's now.
  if (!std::exchange(group.has_cursors, false)) return;
  for (Consumer& other : group.consumers) other.cursors.clear();
  context_.agenda.wake(group);
}

void Roster::cancel_all(Group& group) {
  while (!group.consumers.empty()) {
    Sink& sink = *group.consumers.front().sink;
    remove(group.consumers.front());
    sink.on_cancelled();
  }
}

void Roster::put_in_line(Consumer& consumer) const {
  Group& group = *consumer.group;
  if (group.queue->spec.single_active && &consumer != &group.consumers.front()) return;
  group.lines[consumer.spec.priority].push_back(consumer);
  context_.agenda.wake(group);
}

Consumer* Roster::next_in(Group& group) {
  for (auto& [priority, line] : group.lines) {
    for (; !line.empty(); line.pop_front()) {
      Consumer& consumer = line.front();
      if (consumer.has_credit() && consumer.sink->is_ready()) return &consumer;
    }
  }
  return nullptr;
}

void Roster::end_turn(Consumer& consumer) {
  if (consumer.group->consumer_count == 1) return;
  unlist<InLine>(consumer);
  consumer.group->lines[consumer.spec.priority].push_back(consumer);
}

}  // namespace koine
