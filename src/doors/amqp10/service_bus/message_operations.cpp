#include "doors/amqp10/engine/client.h"
#include "doors/amqp10/service_bus/operations.h"
#include "doors/amqp10/service_bus/sender.h"
#include "doors/amqp10/service_bus/stamps.h"
#include "wire/amqp10/values.h"

namespace koine::amqp10::service_bus {
namespace {

constexpr std::size_t named_count_max = 5000;
constexpr std::uint64_t peeked_count_max = 250;
/// A reply takes no more messages once it is this large.
constexpr std::size_t reply_size_max = 32 * mebibyte;

/// Adds messages to the reply's list.
class Collector final : public Sink {
 public:
  Collector(Request& request, std::optional<WallTime> locked_until)
      : request_(request), locked_until_(locked_until) {}

  /// Whether it is of the session that the request names, if that names one.
  [[nodiscard]] bool wants(const Delivery& delivery) const {
    return session_id_.empty() || session_id_ == delivery.ordering_key;
  }

  void add(const Delivery& delivery) {
    Writer writer(request_.headway.elements);
    writer.map([&] {
      writer.entry("message", Bytes{joined(request_.client.composer.compose(
                                  request_.host, delivery, Stamper(locked_until_)))});
      if (locked_until_) writer.entry("lock-token", swap_guid(tag_of(delivery.lease)));
    });
    ++request_.headway.element_count;
  }

  bool is_ready() override { return true; }
  bool deliver(const Delivery& delivery) override {
    if (!wants(delivery)) return false;
    add(delivery);
    request_.headway.leases.push_back(delivery.lease);
    return true;
  }
  void on_cancelled() override {}

 private:
  Request& request_;
  const std::optional<WallTime> locked_until_;
  const std::string_view session_id_ = request_.body.find("session-id").as_text().value_or("");
};

/// The elements of one of the request's lists, each as `convert` gives it.
template <typename T, typename Convert>
Result<std::vector<T>, Refusal> list_in(const Request& request, std::string_view key,
                                        Convert convert) {
  const Item list = request.body.find(key);
  Elements elements(list);
  if (elements.remaining() > named_count_max) {
    return refuse(condition::limit_exceeded, "a request may name {} messages", named_count_max);
  }
  std::vector<T> values;
  for (Item element; elements.next(element);) {
    const std::optional<T> value = std::invoke(convert, element);
    if (!value) return missing(key);
    values.push_back(*value);
  }
  if ((!list.is_list() && !list.is_array()) || elements.has_failed()) return missing(key);
  return values;
}

/// Refuses unless every one is a live lock of this entity.
Result<std::vector<LeaseToken>, Refusal> locks_in(const Request& request) {
  const auto tokens = list_in<Uuid>(request, "lock-tokens", &Item::as_uuid);
  KOINE_TRY(tokens);
  std::vector<LeaseToken> leases;
  for (const Uuid& token : *tokens) {
    leases.push_back(lease_of(swap_guid(token), request.host.epoch()));
    const Answer<bool> is_held = request.entity.group_in(request.host).has_lease(leases.back());
    KOINE_TRY(to_handled(is_held, request.entity.queue));
    if (!*is_held) {
      return refuse(condition::lock_lost,
                    "the lock has expired, or the message is already settled");
    }
  }
  return leases;
}

std::optional<Settlement> settlement_named(std::string_view status) {
  if (status == "completed") return Settlement::Accept;
  if (status == "abandoned") return Settlement::Fail;
  if (status == "suspended") return Settlement::Reject;
  if (status == "defered") return Settlement::Defer;
  return std::nullopt;
}

Handled pull_all_deferred(Request& request, const std::vector<std::int64_t>& numbers,
                          Collector& collector) {
  const Entity& entity = request.entity;
  const TakeSpec take = entity.locked_take();
  for (const std::int64_t number : std::span(numbers).subspan(request.headway.leases.size())) {
    if (request.headway.elements.size() > reply_size_max) {
      return refuse(condition::too_large, "these messages are too large for one reply");
    }
    const Answer<bool> is_there =
        entity.group_in(request.host).pull_deferred(place_of(number), take, collector);
    KOINE_TRY(to_handled(is_there, entity.queue));
    if (!*is_there) {
      return refuse(condition::message_not_found, "message {} is not deferred, or is locked",
                    number);
    }
  }
  return {};
}

}  // namespace

Served peek_messages(Request& request) {
  const auto from = request.body.find("from-sequence-number").as_signed();
  const auto count = request.body.find("message-count").as_unsigned();
  if (!from || !count) return missing(from ? "message-count" : "from-sequence-number");
  Headway& headway = request.headway;
  if (!headway.cursor) headway.cursor = place_of(*from);
  Collector collector(request, std::nullopt);
  const auto is_done = [&] {
    return headway.element_count >= std::min(*count, peeked_count_max) ||
           headway.elements.size() >= reply_size_max;
  };
  const auto visit = [&](const Sighting& sighting) {
    if (is_done()) return false;
    if (collector.wants(sighting.delivery)) collector.add(sighting.delivery);
    return true;
  };
  KOINE_TRY(scan(request, visit, is_done));
  return reply_listing("messages", headway);
}

Served schedule_messages(Request& request) {
  const auto messages = list_in<ByteView>(request, "messages", [](const Item& entry) {
    const Item message = entry.find("message");
    return message.is_binary() ? std::optional(message.data) : std::nullopt;
  });
  KOINE_TRY(messages);
  Transaction batch(request.host);
  for (const ByteView encoded : *messages) {
    Arrival arrival;
    KOINE_TRY(read_arrival(request.client, request.entity, encoded, arrival));
    KOINE_TRY(
        to_handled(arrival.send(request.host, request.entity.queue, &batch), request.entity.queue));
  }
  std::vector<std::int64_t> numbers;
  KOINE_TRY(
      commit_whole(batch, [&numbers](const Transaction::Publish&, const PublishReceipt& receipt) {
        numbers.push_back(
            receipt.repeat_of ? 0 : sequence_number_of({receipt.partition, receipt.offset}));
      }));
  return reply_holding("sequence-numbers", numbers);
}

Served cancel_scheduled_messages(Request& request) {
  const auto numbers = list_in<std::int64_t>(request, "sequence-numbers", &Item::as_signed);
  KOINE_TRY(numbers);
  std::optional<std::int64_t> absent;
  for (const std::int64_t number : *numbers) {
    const auto [partition, ticket] = place_of(number);
    const Answer<bool> was_there = partition == Place::delayed
                                       ? request.host.cancel_delayed(request.entity.queue, ticket)
                                       : false;
    KOINE_TRY(to_handled(was_there, request.entity.queue));
    if (!*was_there) absent = number;
  }
  if (!absent) return reply_with(status::ok);
  return refuse(condition::message_not_found,
                "message {} is not scheduled; any others were cancelled", *absent);
}

Served receive_deferred(Request& request) {
  KOINE_TRY(check_session(request));
  const auto numbers = list_in<std::int64_t>(request, "sequence-numbers", &Item::as_signed);
  KOINE_TRY(numbers);
  const bool deletes = request.body.find("receiver-settle-mode").as_unsigned() == 0U;
  const WallTime locked_until = request.host.wall_time() + request.entity.settings.lock_duration;
  Collector collector(request, deletes ? std::nullopt : std::optional(locked_until));
  // Each is locked first, so that none is deleted if a later one is missing.
  const Handled outcome = pull_all_deferred(request, *numbers, collector);
  if (outcome ? deletes : !outcome.error().is_stall()) {
    for (const LeaseToken& lease : request.headway.leases) {
      std::ignore = request.host.settle(lease, outcome ? Settlement::Accept : Settlement::Release);
    }
    request.host.hold_for_settlements();
  }
  KOINE_TRY(outcome);
  return reply_listing("messages", request.headway);
}

Served renew_locks(Request& request) {
  const auto leases = locks_in(request);
  KOINE_TRY(leases);
  const Millis duration = request.entity.settings.lock_duration;
  for (const LeaseToken& lease : *leases) std::ignore = request.host.renew(lease, duration);
  return reply_holding("expirations",
                       std::vector<WallTime>(leases->size(), request.host.wall_time() + duration));
}

Served update_dispositions(Request& request) {
  if (request.body.find("session-id").as_text()) KOINE_TRY(check_session(request));
  const auto settlement =
      settlement_named(request.body.find("disposition-status").as_text().value_or(""));
  if (!settlement) return missing("disposition-status");
  const auto leases = locks_in(request);
  KOINE_TRY(leases);
  Table properties = ValueReader().read_table(request.body.find("properties-to-modify"));
  for (const auto& [key, name] :
       {std::pair("deadletter-reason", "DeadLetterReason"),
        std::pair("deadletter-description", "DeadLetterErrorDescription")}) {
    if (const auto text = request.body.find(key).as_text())
      overlay(properties, {{name, {std::string(*text)}}});
  }
  if (leases->size() * request.body.data.size() > reply_size_max && !properties.empty()) {
    return refuse(condition::limit_exceeded, "the request changes too much");
  }
  for (const LeaseToken& lease : *leases) {
    KOINE_TRY(prepare_settlement(request.host, request.entity, lease, *settlement, properties));
  }
  for (const LeaseToken& lease : *leases) std::ignore = request.host.settle(lease, *settlement);
  request.host.hold_for_settlements();
  return reply_with(status::ok);
}

}  // namespace koine::amqp10::service_bus
