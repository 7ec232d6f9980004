#include "core/publisher.h"

namespace koine {

Answer<void> Publisher::check_exchange(std::string_view name) const {
  if (name.empty()) return {};
  const Exchange* exchange = state_.find_exchange(name);
  if (exchange == nullptr) return Error::ExchangeNotFound;
  if (exchange->spec.internal) return Error::ExchangeInternal;
  return {};
}

Answer<PublishReceipt> Publisher::publish(const RawMessage& message,
                                          const PublishOptions& options) {
  if (route_.topology_version != state_.topology_version() || !options.more_keys.empty() ||
      route_.key != message.routing_key || route_.exchange != message.exchange) {
    KOINE_TRY(find_route(message, options));
  }
  targets_.clear();
  bool is_kept = false;
  for (Queue* queue : route_.queues) {
    if (queue->groups.empty() && queue->spec.kind == QueueKind::Topic) continue;
    const Partition& partition = queue->partitions[queue->next_partition];
    if (++queue->next_partition == queue->partitions.size()) queue->next_partition = 0;
    targets_.push_back({partition.id, partition.index.end()});
    is_kept |= queue->is_kept();
    for (const auto& group : queue->groups) dispatcher_.wake(*group);
  }
  if (!targets_.empty()) recorder_.record(record::Published{recorder_.store(message), targets_});
  return PublishReceipt{!route_.queues.empty(), is_kept ? recorder_.barrier() : 0};
}

Answer<void> Publisher::find_route(const RawMessage& message, const PublishOptions& options) {
  if (message.routing_key.size() > name_size_max) return Error::InvalidName;
  KOINE_TRY(check_exchange(message.exchange));
  ++routing_;
  route_.exchange = message.exchange;
  route_.key = message.routing_key;
  route_.topology_version = options.more_keys.empty() ? state_.topology_version() : 0;
  route_.queues.clear();
  if (message.exchange.empty()) {
    reach(state_.find_queue(message.routing_key));
    for (const std::string& key : options.more_keys) reach(state_.find_queue(key));
  } else {
    follow_exchanges(*state_.find_exchange(message.exchange), message, options);
  }
  return {};
}

void Publisher::follow_exchanges(Exchange& first, const RawMessage& message,
                                 const PublishOptions& options) {
  Routable routable(message, codecs_);
  reach(&first);
  while (!exchanges_to_visit_.empty()) {
    const Exchange& exchange = *exchanges_to_visit_.back();
    exchanges_to_visit_.pop_back();
    matched_.clear();
    exchange.matcher->match(message.routing_key, routable, matched_);
    for (const std::string& key : options.more_keys) {
      if (key.size() <= name_size_max) exchange.matcher->match(key, routable, matched_);
    }
    for (Destination* destination : matched_) reach(destination);
    if (matched_.empty() && exchange.spec.alternate) {
      if (exchange.spec.alternate->empty()) reach(state_.find_queue(message.routing_key));
      reach(state_.find_exchange(*exchange.spec.alternate));
    }
  }
  if (routable.was_read()) route_.topology_version = 0;
}

void Publisher::reach(Destination* destination) {
  if (destination == nullptr || std::exchange(destination->routing, routing_) == routing_) return;
  if (destination->kind == Destination::Kind::Queue) {
    route_.queues.push_back(static_cast<Queue*>(destination));
  } else {
    exchanges_to_visit_.push_back(static_cast<Exchange*>(destination));
  }
}

}  // namespace koine
