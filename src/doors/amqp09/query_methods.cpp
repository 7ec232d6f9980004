#include "doors/amqp09/query_methods.h"

#include "access/arguments.h"

namespace koine::amqp09 {
namespace {

enum class BoundCode : std::uint8_t {
  Ok,
  NoExchange,
  NoQueue,
  NoBindings,
  QueueNotBound,
  KeyNotBound,
  QueueNotBoundWithKey,
};

/// What an exchange's bindings have in common with a question. Each is judged over all of them.
struct Findings {
  bool exchange_exists = false;
  bool queue_exists = false;
  bool any = false;
  bool queue = false;
  bool key = false;
  bool queue_with_key = false;
  bool arguments = false;
};

bool queue_exists(const ChannelContext& channel, std::string_view name) {
  const Answer<QueueInfo> queue = channel.host().find_queue(name);
  return queue || queue.error() != Error::QueueNotFound;
}

Findings look_for(const ChannelContext& channel, const BindingSpec& asked) {
  Findings found{
      .exchange_exists = asked.exchange.empty() || channel.host().find_exchange(asked.exchange),
      .queue_exists = queue_exists(channel, asked.destination)};
  if (asked.exchange.empty()) {
    // Every queue is bound to the default exchange by its name.
    found.any = true;
    found.queue = found.queue_exists;
    found.key = queue_exists(channel, asked.key);
    found.queue_with_key = found.queue && asked.key == asked.destination;
  }
  channel.host().for_each_binding(asked.exchange, [&](const BindingSpec& binding) {
    const bool is_queue = !binding.to_exchange && binding.destination == asked.destination;
    found.any = true;
    found.queue |= is_queue;
    found.key |= binding.key == asked.key;
    found.queue_with_key |= is_queue && binding.key == asked.key;
    found.arguments |= equivalent(binding.arguments, asked.arguments);
  });
  return found;
}

BoundCode to_code(const Findings& found, const ExchangeBound& method) {
  const bool has_key = !method.routing_key.empty();
  if (!found.exchange_exists) return BoundCode::NoExchange;
  if (method.queue.empty()) {
    if (has_key) return found.key ? BoundCode::Ok : BoundCode::KeyNotBound;
    return found.any ? BoundCode::Ok : BoundCode::NoBindings;
  }
  if (!found.queue_exists) return BoundCode::NoQueue;
  if (has_key) return found.queue_with_key ? BoundCode::Ok : BoundCode::QueueNotBoundWithKey;
  return found.queue ? BoundCode::Ok : BoundCode::QueueNotBound;
}

}  // namespace

Verdict handle(ChannelContext& channel, const ExchangeQuery& method) {
  static const ExchangeSpec default_exchange;
  const Answer<const ExchangeSpec*> spec =
      method.exchange.empty() ? &default_exchange : channel.host().find_exchange(method.exchange);
  if (!spec) {
    channel.session.send_renamed(channel.number, ExchangeQueryOk{.not_found = true});
    return {};
  }
  channel.session.send_renamed(channel.number,
                               ExchangeQueryOk{.type = type_name_of(**spec),
                                               .durable = (*spec)->durable,
                                               .arguments = {encode_table((*spec)->arguments)}});
  return {};
}

Verdict handle(ChannelContext& channel, const ExchangeBound& method) {
  const Findings found =
      look_for(channel, {method.exchange, method.queue, false, method.routing_key});
  channel.send(ExchangeBoundOk{static_cast<std::uint16_t>(to_code(found, method))});
  return {};
}

Verdict handle(ChannelContext& channel, const BindingQuery& method) {
  const BindingSpec asked{method.exchange, method.queue, false, method.routing_key,
                          method.arguments.decode()};
  const Findings found = look_for(channel, asked);
  const bool has_queue = !method.queue.empty();
  if (!found.exchange_exists || (has_queue && !found.queue_exists)) {
    channel.send(BindingQueryOk{!found.exchange_exists, has_queue && !found.queue_exists});
    return {};
  }
  channel.send(
      BindingQueryOk{.queue_not_matched = has_queue && !found.queue,
                     .key_not_matched = !method.routing_key.empty() && !found.key,
                     .arguments_not_matched = !asked.arguments.empty() && !found.arguments});
  return {};
}

}  // namespace koine::amqp09
