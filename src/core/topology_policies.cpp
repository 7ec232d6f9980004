#include "core/list_name.h"
#include "core/topology.h"

namespace koine {

void Topology::apply_policy(Queue& queue) const {
  if (policies_ == nullptr || queue.spec.kind == QueueKind::Delay || is_hidden_name(queue.name))
    return;
  queue.rules = policies_->rules_for(queue.name, queue.spec);
  QueueBounds bounds = policies_->bounds_for(queue.name, queue.spec);
  Handling& handling = bounds.handling;
  if (holds_tokens(queue)) handling = {};
  if (!queue.rules.dead_letter_exchange && !handling.dead_letter_queue.empty() &&
      queue.spec.kind != QueueKind::Log) {
    queue.rules.dead_letter_exchange = "";
    queue.rules.dead_letter_key = handling.dead_letter_queue;
  }
  if (handling.retention) queue.rules.max_age = handling.retention;
  queue.own_handling =
      handling == Handling{} ? nullptr : std::make_unique<Handling>(std::move(handling));
  queue.last_resort_attempts = bounds.last_resort_attempts;
  queue.fixed_oldest_end = bounds.oldest_end;
  if (queue.quota || (bounds.quota == QuotaLimits{} && !bounds.shared_quota)) return;
  queue.quota = std::make_unique<Quota>(bounds.quota, bounds.shared_quota);
  for (Partition& partition : queue.partitions) partition.index.charge_to(*queue.quota);
}

void Topology::apply_policy(Exchange& exchange) const {
  if (policies_ != nullptr && !exchange.spec.alternate && !exchange.name.empty()) {
    exchange.alternate = policies_->alternate_for(exchange.name);
  }
}

bool Topology::holds_tokens(const Queue& queue) const {
  const std::string_view owner = std::string_view(queue.name).substr(0, queue.name.rfind(':'));
  return tokens_.list_for && tokens_.list_for(owner) == queue.name;
}

void Topology::replace_policies(std::shared_ptr<const Policies> policies) {
  policies_ = std::move(policies);
  policies_due_from_ = 0;
}

void Topology::apply_new_policies() {
  constexpr std::size_t applied_per_turn = 256;
  for (std::size_t count = 0; policies_due_from_ && count < applied_per_turn; ++count) {
    const auto queue = state_.queues().lower_bound(*policies_due_from_);
    const auto exchange = state_.exchanges().lower_bound(*policies_due_from_);
    const bool has_queue = queue != state_.queues().end();
    if (exchange != state_.exchanges().end() && (!has_queue || exchange->first < queue->first)) {
      policies_due_from_ = exchange->first + 1;
      apply_policy(*exchange->second);
      state_.invalidate_routes();
    } else if (has_queue) {
      policies_due_from_ = queue->first + 1;
      Queue& ruled = *queue->second;
      if (ruled.is_retired) continue;
      const std::pair before(ruled.rules, ruled.handling());
      apply_policy(ruled);
      if (before.first != ruled.rules || before.second != ruled.handling()) follow_rules(ruled);
    } else {
      policies_due_from_.reset();
    }
  }
}

void Topology::follow_rules(Queue& queue) {
  if (queue.handling().keep_for && !queue.keeping && queue.spec.kind != QueueKind::Log &&
      context_.has_room_for_lanes(queue.partitions.size())) {
    // Its work group holds what it is given, as it did before there was a keeper.
    if (const Group* work = queue.work_group()) context_.mark_worked(*work);
    set_keeping(queue, {});
  }
  retention_.watch(queue);
  logs_.watch(queue);
  ageing_.watch(queue);
  mark_used(queue);
}

bool Topology::provide_dead_letter_queue(const Queue& source, std::string_view spare) {
  if (source.rules.dead_letter_exchange && !source.makes_dead_letter_queue()) return true;
  const std::string_view name =
      source.rules.dead_letter_exchange ? source.handling().dead_letter_queue : spare;
  return state_.find_queue(name) != nullptr ||
         static_cast<bool>(create_queue(name, {.implicit = true}, 0));
}

}  // namespace koine
