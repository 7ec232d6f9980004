#include "doors/pulsar/web/stats.h"

#include <set>

#include "doors/pulsar/consumer.h"
#include "doors/pulsar/producer.h"
#include "doors/pulsar/web/json.h"

namespace koine::pulsar {
namespace {

constexpr std::size_t effort_per_subscription = 4 * kibibyte;

void add_to(Json& object, const char* name, std::uint64_t amount) {
  object[name] = object.value(name, std::uint64_t{0}) + amount;
}

void add_consumers(Json& subscription, const std::vector<Consumer*>& consumers) {
  for (const Consumer* consumer : consumers) {
    if (!consumer->is_connected()) continue;
    const Consumer::Wish& wish = consumer->wish();
    subscription["type"] = name_of(wish.kind);
    subscription["isDurable"] = wish.is_durable;
    if (!consumer->shares() && consumer->state() == Consumer::State::Active)
      subscription["activeConsumerName"] = wish.name;
    subscription["consumers"].push_back({{"consumerName", wish.name},
                                         {"availablePermits", consumer->permits()},
                                         {"unackedMessages", consumer->unacknowledged_count()}});
  }
}

void add_part(Json& stats, Client& client, const Topic& part, LogHandle& log,
              const std::vector<std::string>& durable) {
  const std::shared_ptr<Room> room = part.enter_room(client);
  const Run lanes = part.lanes(log);
  std::uint64_t retained = 0;
  std::uint64_t size = 0;
  for (auto lane = static_cast<std::uint32_t>(lanes.first); lane < lanes.end; ++lane) {
    const Run extent = log.extent(lane);
    add_to(stats, "msgInCounter", extent.end);
    retained += extent.size();
    size += log.body_bytes(lane);
  }
  add_to(stats, "msgOutCounter", room->delivered_count);
  add_to(stats, "storageSize", size);
  for (const Producer* producer : room->producers)
    stats["publishers"].push_back({{"producerName", producer->name()}});

  std::set<std::string_view> names(durable.begin(), durable.end());
  for (const auto& [name, consumers] : room->consumers) names.insert(name);
  std::uint64_t longest = 0;
  for (const std::string_view name : names) {
    client.effort += effort_per_subscription;
    Json& subscription = stats["subscriptions"][std::string(name)];
    if (subscription.is_null()) subscription = {{"consumers", Json::array()}, {"isDurable", true}};
    const Backlog backlog = backlog_of(client, part, log, name);
    longest = std::max(longest, backlog.count);
    add_to(subscription, "msgBacklog", backlog.count);
    add_to(subscription, "unackedMessages", backlog.delivered_count);
    // A delayed message has no partition yet.
    add_to(subscription, "msgDelayed", lanes.first == 0 ? log.delayed_count() : 0);
    if (const auto consumers = room->consumers.find(name); consumers != room->consumers.end())
      add_consumers(subscription, consumers->second);
  }
  // An estimate, as Pulsar's is.
  add_to(stats, "backlogSize", longest >= retained ? size : longest * (size / retained));
}

}  // namespace

Handled<Json> stats_of(Client& client, const Topic& topic) {
  constexpr std::size_t rows_max = 20'000;
  Handled<LogHandle> log = topic.open(client, Right::Read);
  KOINE_TRY(log);
  const Answer<std::vector<std::string>> durable =
      GroupHandle(*client.handle, topic.queue, "").siblings();
  KOINE_TRY(handled(durable, topic.queue));
  const std::vector<Topic> parts = topic.parts();
  if (parts.size() * durable->size() > rows_max)
    return not_allowed("There are too many subscriptions: ask for one partition at a time.");
  Json stats{{"publishers", Json::array()}, {"subscriptions", Json::object()}};
  for (const Topic& part : parts) add_part(stats, client, part, *log, *durable);
  return Handled<Json>(std::move(stats));
}

}  // namespace koine::pulsar
