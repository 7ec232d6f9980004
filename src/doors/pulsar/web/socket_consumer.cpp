#include <fmt/chrono.h>

#include <set>

#include "access/unique.h"
#include "base/base64.h"
#include "base/log/log.h"
#include "doors/pulsar/consumer.h"
#include "doors/pulsar/outgoing.h"
#include "doors/pulsar/web/json.h"
#include "doors/pulsar/web/message_id.h"
#include "doors/pulsar/web/sockets.h"
#include "message/text_headers.h"

namespace koine::pulsar {
namespace {

struct Pacing {
  /// Unacknowledged messages, unless the client asks for each by permits.
  std::int64_t window = 0;
  bool is_pulled = false;
  Millis acknowledge_time{};
  Millis redelivery_delay{};
};

std::string time_text(std::uint64_t milliseconds) {
  const Millis time =
      as_timestamp(static_cast<std::int64_t>(milliseconds)).value_or(WallTime()).time_since_epoch();
  const std::time_t seconds = time / std::chrono::seconds(1);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(seconds), time.count() % 1000);
}

/// One socket reads all the partitions of a topic, through a consumer for each.
class SocketConsumer final : public Door {
 public:
  SocketConsumer(Client& client, const Pacing& pacing)
      : client_(client), pacing_(pacing), permits_(pacing.is_pulled ? 0 : pacing.window) {}

  Handled<> enter(std::unique_ptr<Client>& owner, const Topic& topic, const Consumer::Wish& wish) {
    for (const Topic& part : topic.parts())
      KOINE_TRY(feeds_.emplace_back(*this, part, wish).enter());
    owned_ = std::move(owner);
    return {};
  }

  Progress receive(ByteView input) override {
    const Json command = parse_json(input);
    const std::string_view type = member_text(command, "type");
    const std::optional<MessageId> id = parse_message_id(member_text(command, "messageId"));
    const std::optional<Place> place = id ? feeds_.front().topic().place_of(*id) : std::nullopt;
    if (type == "isEndOfTopic") {
      client_.handle->hold_for_settlements();
      // No topic here is ever terminated.
      client_.link.out().append(R"({"endOfTopic":false})");
    } else if (type == "permit" && command.value("permitMessages", Json()).is_number_unsigned()) {
      if (pacing_.is_pulled) grant(command["permitMessages"].get<std::uint32_t>());
    } else if (type == "unsubscribe") {
      unsubscribe();
    } else if (id) {
      if (place) type == "negativeAcknowledge" ? put_off(*place) : acknowledge(*place);
    } else {
      log::info("closing {}: it sent no acknowledgement or command that a consumer knows",
                client_.link.peer());
      client_.link.close();
    }
    return {input.size()};
  }

  void on_wake() override {
    const Instant now = client_.handle->instant();
    while (!timers_.empty() && timers_.begin()->first <= now) {
      const Key key = timers_.begin()->second;
      forget(key);
      feed_of(key.first).redeliver(Place{key.first, key.second});
    }
    client_.link.wake_at(timers_.empty() ? never : timers_.begin()->first);
    for (Feed& feed : feeds_) {
      if (!feed.is_connected()) client_.link.close();
      // A standby has given back all that it held.
      while (feed.state() == Consumer::State::Standby && forget_one_of(feed)) {
      }
    }
  }

  void on_shutdown() override {}

 private:
  using Key = std::pair<std::uint32_t, Offset>;

  struct Pending {
    /// When it is to be delivered again.
    Instant due = never;
    bool takes_room = false;
  };

  class Feed final : public Consumer {
   public:
    Feed(SocketConsumer& socket, const Topic& topic, const Wish& wish)
        : Consumer(socket.client_, topic, wish), socket_(socket) {}
    [[nodiscard]] std::int64_t permits() const override { return socket_.permits_; }

   private:
    void send(const Delivery& delivery) override { socket_.send(*this, delivery); }

    SocketConsumer& socket_;
  };

  void send(const Feed& feed, const Delivery& delivery) {
    const Outgoing outgoing(*client_.handle, delivery);
    const Metadata& metadata = outgoing.metadata;
    Json message{{"messageId", text_of(feed.topic().id_of(delivery.place))},
                 {"payload", encode_base64(outgoing.body)},
                 {"properties", Json::object()},
                 {"publishTime", time_text(metadata.publish_time)},
                 {"redeliveryCount", feed.redelivery_count_of(delivery)}};
    for (const auto& [name, value] : metadata.properties)
      message["properties"][std::string(name)] = value;
    if (metadata.partition_key) message["key"] = *metadata.partition_key;
    if (metadata.event_time > 0U) message["eventTime"] = time_text(metadata.event_time.value_or(0));
    client_.link.out().append(text_of(message));

    const Key key{delivery.place.partition, delivery.place.offset};
    Pending& pending = pending_[key];
    // It may have come back by itself, with its room still taken.
    if (pacing_.is_pulled || !std::exchange(pending.takes_room, true)) --permits_;
    set_timer(key, pending,
              pacing_.acknowledge_time > Millis(0)
                  ? client_.handle->instant() + pacing_.acknowledge_time
                  : never);
  }

  void acknowledge(Place place) {
    forget({place.partition, place.offset});
    feed_of(place.partition).acknowledge(place.partition, Run::of(place.offset));
  }

  void unsubscribe() {
    for (Feed& feed : feeds_) {
      const Handled<> outcome = feed.is_connected() ? feed.unsubscribe(false) : Handled<>();
      if (outcome) continue;
      log::info("closing {}: {}", client_.link.peer(), outcome.error().message);
      break;
    }
    client_.link.close();
  }

  /// Here the broker does the waiting that a client library would.
  void put_off(Place place) {
    const auto found = pending_.find({place.partition, place.offset});
    if (found == pending_.end()) return;
    if (std::exchange(found->second.takes_room, false)) grant(1);
    set_timer(found->first, found->second, client_.handle->instant() + pacing_.redelivery_delay);
  }

  void forget(Key key) {
    const auto found = pending_.find(key);
    if (found == pending_.end()) return;
    if (found->second.takes_room) grant(1);
    timers_.erase({found->second.due, key});
    pending_.erase(found);
  }

  bool forget_one_of(const Feed& feed) {
    const auto first = pending_.lower_bound({feed.topic().partition.value_or(0), 0});
    if (first == pending_.end() || &feed_of(first->first.first) != &feed) return false;
    forget(first->first);
    return true;
  }

  void set_timer(Key key, Pending& pending, Instant due) {
    timers_.erase({std::exchange(pending.due, due), key});
    if (due == never) return;
    timers_.emplace(due, key);
    client_.link.wake_at(timers_.begin()->first);
  }

  void grant(std::int64_t count) {
    const bool was_full = permits_ <= 0;
    permits_ = std::min(permits_ + count, std::int64_t{UINT32_MAX});
    if (!was_full) return;
    // A different partition goes first each time, so that none is starved.
    ++turn_;
    for (std::size_t index = 0; index < feeds_.size(); ++index)
      feeds_[(turn_ + index) % feeds_.size()].resume();
  }

  Feed& feed_of(std::uint32_t partition) {
    return feeds_[std::min<std::size_t>(partition, feeds_.size() - 1)];
  }

  std::unique_ptr<Client> owned_;
  Client& client_;
  const Pacing pacing_;
  std::int64_t permits_;
  std::size_t turn_ = 0;
  std::map<Key, Pending> pending_;
  std::set<std::pair<Instant, Key>> timers_;
  std::deque<Feed> feeds_;
};

Handled<Pacing> pacing_of(const WebRequest& request) {
  const auto window = request.number("receiverQueueSize", 1000);
  KOINE_TRY(window);
  const auto acknowledge_time = request.number("ackTimeoutMillis", 0);
  KOINE_TRY(acknowledge_time);
  const auto redelivery_delay = request.number("negativeAckRedeliveryDelay", 60'000);
  KOINE_TRY(redelivery_delay);
  return Pacing{std::clamp<std::int64_t>(*window, 1, Consumer::unacknowledged_max),
                request.find("pullMode") == "true", Millis(*acknowledge_time),
                Millis(*redelivery_delay)};
}

Handled<Consumer::Wish> readers_wish(const WebRequest& request, const Topic& topic) {
  Consumer::Wish wish{.subscription = unique_name("reader-"),
                      .name = std::string(request.find("readerName").value_or("")),
                      .is_durable = false};
  const std::string_view start = request.find("messageId").value_or("latest");
  if (start == "earliest") wish.start = earliest_id;
  if (start == "earliest" || start == "latest") return wish;
  const std::optional<MessageId> id = parse_message_id(start);
  if (!id) return not_allowed("messageId must be earliest, latest or a message's id.");
  // It names the last message that the reader has had.
  const std::optional<Place> place = topic.place_of(*id);
  wish.start =
      place ? topic.id_of({place->partition, std::min<Offset>(place->offset + 1, INT64_MAX)}) : *id;
  return wish;
}

Handled<std::shared_ptr<const LastResort>> last_resort_of(Client& client, const WebRequest& request,
                                                          const Topic& topic,
                                                          std::string_view subscription) {
  const auto redeliveries = request.number("maxRedeliverCount", 0);
  KOINE_TRY(redeliveries);
  if (*redeliveries == 0) return nullptr;
  const std::optional<std::string_view> chosen = request.find("deadLetterTopic");
  const Handled<std::string> queue =
      chosen ? queue_named(*chosen) : fmt::format("{}-{}-DLQ", topic.queue, subscription);
  KOINE_TRY(queue);
  if (queue->size() > name_size_max) return to_refusal(Error::InvalidName, *queue);
  // The broker writes there for the client, and makes the queue when it first must.
  if (const auto log = LogHandle::open(*client.handle, *queue, Right::Write); !log) {
    KOINE_TRY(log.error() == Error::QueueNotFound
                  ? handled(client.handle->check_declare_queue(*queue, {}), *queue)
                  : handled(log, *queue));
  }
  return std::make_shared<const LastResort>(
      LastResort{*queue, static_cast<std::uint32_t>(*redeliveries) + 1});
}

Handled<Consumer::Wish> consumers_wish(Client& client, const WebRequest& request,
                                       const Topic& topic, std::string_view subscription) {
  using enum SubscriptionType;
  constexpr std::array kinds{Exclusive, Shared, Failover, KeyShared};
  const auto* kind =
      std::ranges::find(kinds, request.find("subscriptionType").value_or("Exclusive"), name_of);
  if (kind == kinds.end())
    return not_allowed("subscriptionType must be Exclusive, Shared, Failover or Key_Shared.");
  const auto priority_level = request.number("priorityLevel", 0);
  KOINE_TRY(priority_level);
  const auto last_resort = last_resort_of(client, request, topic, subscription);
  KOINE_TRY(last_resort);
  return Consumer::Wish{
      std::string(subscription),
      std::string(request.find("consumerName").value_or("")),
      *kind,
      *priority_level,
      request.find("subscriptionMode") != "NonDurable",
      request.find("subscriptionInitialPosition") == "Earliest" ? earliest_id : latest_id,
      *last_resort};
}

}  // namespace

Handled<std::unique_ptr<Door>> open_socket_consumer(std::unique_ptr<Client>& client,
                                                    std::string_view topic,
                                                    std::optional<std::string_view> subscription,
                                                    const WebRequest& request) {
  const Handled<Pacing> pacing = pacing_of(request);
  KOINE_TRY(pacing);
  const Handled<Topic> found = find_topic(*client, topic, Right::Read, IfMissing::Create);
  KOINE_TRY(found);
  const Handled<Consumer::Wish> wish = subscription
                                           ? consumers_wish(*client, request, *found, *subscription)
                                           : readers_wish(request, *found);
  KOINE_TRY(wish);
  auto door = std::make_unique<SocketConsumer>(*client, *pacing);
  KOINE_TRY(door->enter(client, *found, *wish));
  return std::unique_ptr<Door>(std::move(door));
}

}  // namespace koine::pulsar
