#include "access/arguments.h"
#include "base/percent.h"
#include "base/utf8.h"
#include "doors/amqp10/engine/client.h"
#include "doors/amqp10/engine/feed.h"
#include "doors/amqp10/rabbitmq.h"
#include "doors/amqp10/temporary_queue.h"
#include "wire/amqp10/values.h"

namespace koine::amqp10::rabbitmq {
namespace {

constexpr std::size_t path_parts_max = 4;
constexpr std::size_t copies_max = 1024;

struct Route {
  /// Empty for the queue that the key names.
  std::string exchange;
  /// Nothing if each message's subject is its key.
  std::optional<std::string> key;
  bool declares_queue = false;
};

Result<Route, Refusal> parse_route(std::string_view address) {
  std::vector<std::string> parts = split_path(address);
  const std::string kind = parts.front();
  const std::size_t count = parts.size();
  parts.resize(path_parts_max);
  const std::string& exchange = parts[1] == "amq.default" ? parts[3] : parts[1];
  if (kind == "queues" && count == 2 && !parts[1].empty()) return Route{"", parts[1]};
  if (kind == "exchanges" && (count == 2 || count == 3) && !exchange.empty())
    return Route{exchange, parts[2]};
  if (kind == "queue" && count == 1) return Route{};
  if (kind == "queue" && count == 2) return Route{"", parts[1], true};
  if (kind == "amq" && count == 3 && parts[1] == "queue") return Route{"", parts[2]};
  if (kind == "topic" && count == 2) return Route{"amq.topic", parts[1]};
  if (kind == "exchange" && count == 2) return Route{exchange};
  if (kind == "exchange" && count == 3) return Route{exchange, parts[2]};
  return refuse(condition::invalid_field,
                "{} is not /queues/name, /exchanges/name or /exchanges/name/key",
                in_quotes(address));
}

Answer<void> provide_queue(HostHandle& handle, const Route& route) {
  if (!route.declares_queue || route.key->starts_with(reserved_prefix)) return {};
  KOINE_TRY(handle.ensure_queue(*route.key, {.implicit = true}));
  return {};
}

Intake publish(HostHandle& handle, const Route& route, Arrival& arrival, Transaction* transaction) {
  const Incoming& message = arrival.message;
  arrival.options.priority = message.header.priority.value_or(0);
  if (message.header.ttl) arrival.options.time_to_live = Millis(*message.header.ttl);
  std::vector<std::string> copies;
  Elements keys(message.annotations.find("x-cc"));
  for (Item key; keys.next(key);) {
    if (!key.is_string() || key.data.size() > name_size_max || copies.size() == copies_max) {
      return refuse(condition::invalid_field, "x-cc is a list of up to {} routing keys",
                    copies_max);
    }
    copies.emplace_back(key.data);
  }
  arrival.options.more_keys = copies;
  const std::string_view key = route.key ? *route.key : message.properties.subject.value_or("");
  return to_intake(arrival.publish(handle, route.exchange, key, transaction),
                   route.exchange.empty() ? key : route.exchange);
}

class Publisher final : public Inlet {
 public:
  Publisher(const Attaching& attaching, Route route) : Inlet(attaching), route_(std::move(route)) {}

 private:
  Intake take(const Shipment& shipment) override {
    KOINE_TRY(require_plain_format(shipment));
    Arrival arrival;
    KOINE_TRY(arrival.read(client(), shipment.bytes));
    return publish(host(), route_, arrival, shipment.transaction);
  }

  const Route route_;
};

class Subscriber final : public Feed, private Dresser {
 public:
  using Feed::Feed;
  ~Subscriber() override { unsubscribe(); }

  std::unique_ptr<TemporaryQueue> temporary;

 private:
  bool deliver(const Delivery& delivery) override {
    send_delivery(delivery, *this);
    return true;
  }
  [[nodiscard]] Style style() const override { return Style::RabbitMq; }
  void annotate(const Delivery& delivery, Writer& writer) const override {
    const RawMessage& message = delivery.message;
    if (is_utf8(message.exchange)) writer.entry(Symbol{"x-exchange"}, message.exchange);
    if (is_utf8(message.routing_key)) writer.entry(Symbol{"x-routing-key"}, message.routing_key);
  }
};

/// A link's properties and filters say what a 0-9-1 consumer's arguments do.
Result<ConsumerSpec, Refusal> read_consumer(const Attaching& attaching, QueueType type,
                                            SourceFilters& filters) {
  ValueReader values;
  Table arguments;
  const Item priority = Item::of(attaching.attach.properties).find("rabbitmq:priority");
  if (!priority.is_null())
    arguments.push_back({"x-priority", values.read(priority).value_or(Value{})});
  const Item map = Item::of(attaching.source->filter);
  Elements entries(map.is_map() ? map : Item());
  for (Item key, value; type == QueueType::Stream && entries.next(key, value);) {
    if (value.descriptor_name() != "rabbitmq:stream-offset-spec") continue;
    arguments.push_back({"x-stream-offset", values.read(value).value_or(Value{})});
    filters.add_applied(key, value);
  }
  ConsumerSpec spec{.filter = filters.selector};
  const auto applied =
      apply_consumer_arguments(arguments, type, attaching.client.handle->wall_time(), spec);
  if (!applied)
    return refuse(condition::invalid_field, "{}", in_quotes(applied.error().describe("the link")));
  return spec;
}

Opened open_subscriber(const Attaching& attaching, const Route& route) {
  HostHandle& handle = *attaching.client.handle;
  const std::string_view address = *attaching.address();
  if (!route.key || address.starts_with("/exchanges/")) {
    return refuse(condition::invalid_field, "{} is not a queue", in_quotes(address));
  }
  auto filters = SourceFilters::read(*attaching.source);
  KOINE_TRY(filters);
  auto subscriber = std::make_unique<Subscriber>(attaching);
  std::string queue = *route.key;
  if (!route.exchange.empty()) {
    auto created = TemporaryQueue::create(handle, QueueKind::Work);
    KOINE_TRY(to_handled(created, address));
    subscriber->temporary = std::move(*created);
    queue = subscriber->temporary->name();
    KOINE_TRY(to_handled(
        handle.bind({.exchange = route.exchange, .destination = queue, .key = *route.key}),
        address));
  }
  KOINE_TRY(to_handled(handle.check_read(queue), address));
  const Answer<QueueInfo> info = handle.peek_queue(queue);
  KOINE_TRY(to_handled(info, address));
  const auto spec = read_consumer(attaching, type_of(*info->spec), *filters);
  KOINE_TRY(spec);
  KOINE_TRY(to_handled(subscriber->subscribe(queue, *spec), address));
  Source source = *attaching.source;
  const std::string applied = filters->encoded();
  source.filter = {applied};
  source.distribution_mode = Symbol{info->spec->kind == QueueKind::Work ? "move" : "copy"};
  subscriber->answer({.source = {encode(source)}});
  return subscriber;
}

}  // namespace

std::vector<std::string> split_path(std::string_view path) {
  std::vector<std::string> parts;
  do {
    path.remove_prefix(std::min<std::size_t>(1, path.size()));
    const std::string_view part = path.substr(0, path.find('/'));
    parts.push_back(percent_decoded(part));
    path.remove_prefix(part.size());
  } while (!path.empty() && parts.size() < path_parts_max);
  return parts;
}

Opened open_link(const Attaching& attaching) {
  const std::string_view address = *attaching.address();
  if (address == "/management") return open_management(attaching);
  HostHandle& handle = *attaching.client.handle;
  auto route = parse_route(address);
  KOINE_TRY(route);
  KOINE_TRY(to_handled(provide_queue(handle, *route), address));
  if (attaching.attach.is_receiver) return open_subscriber(attaching, *route);
  KOINE_TRY(to_handled(handle.check_publish(route->exchange), address));
  if (route->exchange.empty() && route->key) {
    // Publishing needs no right on the queue itself, so only its absence counts.
    const Answer<QueueInfo> queue = handle.peek_queue(*route->key);
    if (!queue && queue.error() == Error::QueueNotFound) return to_refusal(queue.error(), address);
  }
  return as_asked(std::make_unique<Publisher>(attaching, std::move(*route)), attaching);
}

Intake relay(HostHandle& handle, std::string_view to, Arrival& arrival, Transaction* transaction) {
  const auto route = parse_route(to);
  KOINE_TRY(route);
  return publish(handle, *route, arrival, transaction);
}

}  // namespace koine::amqp10::rabbitmq
