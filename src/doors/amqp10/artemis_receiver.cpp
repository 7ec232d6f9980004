#include "base/percent.h"
#include "base/utf8.h"
#include "core/trail.h"
#include "doors/amqp10/artemis.h"
#include "doors/amqp10/artemis_subscription.h"
#include "doors/amqp10/engine/client.h"
#include "doors/amqp10/engine/feed.h"
#include "doors/amqp10/temporary_queue.h"

namespace koine::amqp10::artemis {
namespace {

constexpr std::string_view dead_letter_queue = "DLQ";
constexpr std::uint32_t attempts_max = 10;

class Consumer final : public Feed {
 public:
  using Feed::Feed;
  ~Consumer() override { unsubscribe(); }

  /// JMS ends a durable subscription by closing its link, and keeps it by only detaching.
  Handled on_closed() override {
    if (!durable) return {};
    unsubscribe();
    return end_subscription(host(), *durable);
  }

  std::optional<Address> durable;
  std::unique_ptr<TemporaryQueue> temporary;

 private:
  bool deliver(const Delivery& delivery) override {
    send_delivery(delivery, ArtemisDresser());
    return true;
  }
};

/// JMS puts the subscription's name first in the link's, and one that is not global belongs to its
/// client id. STOMP's durable subscriptions have the same names.
std::string subscription_name(const Attaching& attaching, Encoded capabilities) {
  const std::string_view name = attaching.attach.name.substr(0, attaching.attach.name.find('|'));
  if (Item::of(capabilities).includes("global")) return std::string(name);
  return fmt::format("{}.{}", attaching.client.container_id, name);
}

/// Gives the consumer its group, if it is to have one that others can find.
Handled join_topic(const Attaching& attaching, Address& address, ConsumerSpec& spec,
                   Consumer& consumer) {
  HostHandle& handle = *attaching.client.handle;
  const Source& source = *attaching.source;
  if (!address.group.empty()) {
    return to_handled(handle.ensure_group(address.queue, address.group, {}), address.group);
  }
  const bool is_durable = source.durable > 0;
  const bool is_shared = Item::of(source.capabilities).includes("shared");
  if (!is_durable && !is_shared) return {};
  address.group =
      (is_durable ? "" : "nonDurable.") + subscription_name(attaching, source.capabilities);
  KOINE_TRY(provide_subscription(handle, address, is_durable, spec.filter));
  spec.exclusive = !is_shared;
  if (is_durable) consumer.durable = address;
  return {};
}

void answer_with(Endpoint& endpoint, const Source& source) {
  const std::string capabilities = encode(std::vector<Symbol>{{"SHARED-SUBS"}});
  endpoint.answer({.source = {encode(source)}, .offered_capabilities = {capabilities}});
}

ConsumerSpec spec_for(const Attaching& attaching, const Address& address) {
  static const auto last_resort =
      std::make_shared<const LastResort>(LastResort{std::string(dead_letter_queue), attempts_max});
  const std::int64_t priority =
      Item::of(attaching.attach.properties).find("priority").as_signed().value_or(0);
  ConsumerSpec spec{.priority = static_cast<std::int32_t>(
                        std::clamp<std::int64_t>(priority, INT32_MIN, INT32_MAX)),
                    .key_use = KeyUse::Keeps};
  if (address.queue != dead_letter_queue && address.kind != QueueKind::Log)
    spec.take.last_resort = last_resort;
  return spec;
}

/// A link with no source asks for the durable subscription of its name.
Opened look_up_subscription(const Attaching& attaching) {
  HostHandle& handle = *attaching.client.handle;
  Address address{.group = subscription_name(attaching, attaching.attach.desired_capabilities),
                  .kind = QueueKind::Topic};
  const std::optional<std::string> topic = topic_of(handle, address.group);
  if (!topic)
    return refuse(condition::not_found, "there is no subscription {}", in_quotes(address.group));
  address.queue = *topic;
  auto consumer = std::make_unique<Consumer>(attaching);
  ConsumerSpec spec = spec_for(attaching, address);
  spec.take.group = address.group;
  KOINE_TRY(to_handled(consumer->subscribe(address.queue, spec), address.group));
  consumer->durable = address;
  const std::string capabilities = encode(std::vector<Symbol>{{"topic"}});
  answer_with(*consumer, {.address = *topic,
                          .durable = 2,
                          .expiry_policy = Symbol{"never"},
                          .distribution_mode = Symbol{"copy"},
                          .capabilities = {capabilities}});
  return consumer;
}

}  // namespace

Opened open_receiver(const Attaching& attaching) {
  if (!attaching.source) return look_up_subscription(attaching);
  HostHandle& handle = *attaching.client.handle;
  Source source = *attaching.source;
  const auto filters = SourceFilters::read(source);
  KOINE_TRY(filters);
  const std::string applied = filters->encoded();
  source.filter = {applied};
  const Expectation expected = Expectation::of_terminus(source.capabilities);
  auto consumer = std::make_unique<Consumer>(attaching);
  if (source.dynamic) {
    auto created = TemporaryQueue::create(handle, expected.kind.value_or(QueueKind::Work));
    KOINE_TRY(to_handled(created, "a temporary queue"));
    consumer->temporary = std::move(*created);
    source.address = consumer->temporary->name();
  }
  auto address = open_address(handle, source.address.value_or(""), expected, Right::Read);
  KOINE_TRY(address);
  const bool copies = source.distribution_mode.value_or(Symbol{}).text == "copy";
  if (copies && address->kind == QueueKind::Work && !source.dynamic) {
    Opened browser = open_browser(attaching, address->queue, filters->selector);
    if (browser) answer_with(**browser, source);
    return browser;
  }
  ConsumerSpec spec = spec_for(attaching, *address);
  spec.filter = filters->selector;
  if (filters->is_no_local) spec.not_from = handle.client();
  if (address->kind == QueueKind::Topic)
    KOINE_TRY(join_topic(attaching, *address, spec, *consumer));
  spec.take.group = address->group;
  KOINE_TRY(to_handled(consumer->subscribe(address->queue, spec), *source.address));
  // What RabbitMQ's own clients ask for to get replies, and they expect its form of address.
  const std::string path = std::string(queue_address_prefix) + percent_encoded(address->queue);
  if (Item::of(source.capabilities).includes("rabbitmq:volatile-queue")) source.address = path;
  answer_with(*consumer, source);
  return consumer;
}

void ArtemisDresser::annotate(const Delivery& delivery, Writer& writer) const {
  if (delivery.trail.empty()) return;
  const Trail trail = decode_trail(delivery.trail);
  if (trail.deaths.empty() || !is_utf8(trail.deaths.front().queue)) return;
  for (const std::string_view name : {"x-opt-ORIG-ADDRESS", "x-opt-ORIG-QUEUE"}) {
    writer.entry(Symbol{name}, trail.deaths.front().queue);
  }
}

}  // namespace koine::amqp10::artemis
