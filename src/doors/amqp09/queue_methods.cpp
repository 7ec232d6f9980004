#include "doors/amqp09/queue_methods.h"

#include "doors/amqp09/equivalence.h"
#include "doors/amqp09/exchange_methods.h"

namespace koine::amqp09 {
namespace {

Verdict require_equivalent(const QueueSpec& received, const QueueSpec& current,
                           const Subject& subject) {
  if (received.exclusive != current.exclusive) return to_refusal(Error::QueueLocked, subject);
  // Whoever made an implicit queue had no say in its flags, so a plain declaration may differ.
  if (current.implicit && !received.auto_delete && received.arguments.empty()) return {};
  const std::string object = subject.the_queue();
  KOINE_TRY(require_same_flag("durable", received.durable, current.durable, object));
  KOINE_TRY(require_same_flag("auto_delete", received.auto_delete, current.auto_delete, object));
  return {};
}

Result<QueueInfo, Refusal> declare(ChannelContext& channel, const QueueDeclare& method,
                                   std::string_view name) {
  const Subject subject = channel.about_queue(name);
  if (const Answer<void> allowed = channel.host().check_declare_queue(name); !allowed) {
    return to_refusal(allowed.error(), subject);
  }
  if (method.queue.starts_with(reserved_prefix)) {
    return channel_error(ReplyCode::AccessRefused,
                         "queue name '{}' contains reserved prefix 'amq.*'", name);
  }
  const QueueSpec spec{.durable = method.durable,
                       .exclusive = method.exclusive,
                       .auto_delete = method.auto_delete,
                       .arguments = method.arguments.decode()};
  Answer<QueueInfo> info = channel.host().find_queue(name);
  if (info) {
    KOINE_TRY(require_equivalent(spec, *info->spec, subject));
  } else if (info.error() == Error::QueueNotFound) {
    info = channel.host().create_queue(name, spec);
  }
  if (!info) return to_refusal(info.error(), subject);
  return *info;
}

template <typename Method>
Result<BindingSpec, Refusal> to_binding(const ChannelContext& channel, const Method& method) {
  const auto queue = channel.resolve_queue(method.queue);
  KOINE_TRY(queue);
  if (method.exchange.empty()) return default_exchange_refusal();
  const bool key_is_implied = method.queue.empty() && method.routing_key.empty();
  return BindingSpec{method.exchange, *queue, false, key_is_implied ? *queue : method.routing_key,
                     method.arguments.decode()};
}

Refusal refusal_of(Error error, const ChannelContext& channel, const BindingSpec& binding) {
  return to_refusal(error, {channel.host(), binding.destination, binding.exchange});
}

}  // namespace

Verdict handle(ChannelContext& channel, const QueueDeclare& method) {
  std::string name(method.queue);
  QueueInfo info;
  if (method.passive) {
    const auto queue = channel.resolve_queue(method.queue);
    KOINE_TRY(queue);
    name = *queue;
    const Answer<QueueInfo> found = channel.host().find_queue(name);
    if (!found) return to_refusal(found.error(), channel.about_queue(name));
    info = *found;
  } else {
    if (name.empty()) name = unique_name("amq.gen-");
    const auto declared = declare(channel, method, name);
    KOINE_TRY(declared);
    info = *declared;
  }
  if (!method.no_wait) {
    channel.send(
        QueueDeclareOk{name, wire_count(info.ready_count), wire_count(info.consumer_count)});
  }
  channel.last_queue = std::move(name);
  return {};
}

Verdict handle(ChannelContext& channel, const QueueBind& method) {
  const auto binding = to_binding(channel, method);
  KOINE_TRY(binding);
  const Answer<void> bound = channel.host().bind(*binding);
  if (!bound) return refusal_of(bound.error(), channel, *binding);
  if (!method.no_wait) channel.send(QueueBindOk{});
  return {};
}

Verdict handle(ChannelContext& channel, const QueueUnbind& method) {
  const auto binding = to_binding(channel, method);
  KOINE_TRY(binding);
  const Answer<void> unbound = channel.host().unbind(*binding);
  if (!unbound && unbound.error() != Error::QueueNotFound &&
      unbound.error() != Error::ExchangeNotFound) {
    return refusal_of(unbound.error(), channel, *binding);
  }
  channel.send(QueueUnbindOk{});
  return {};
}

Verdict handle(ChannelContext& channel, const QueuePurge& method) {
  const auto queue = channel.resolve_queue(method.queue);
  KOINE_TRY(queue);
  const Answer<std::uint64_t> count = channel.host().purge_queue(*queue);
  if (!count) return to_refusal(count.error(), channel.about_queue(*queue));
  if (!method.no_wait) channel.send(QueuePurgeOk{wire_count(*count)});
  return {};
}

Verdict handle(ChannelContext& channel, const QueueDelete& method) {
  const auto queue = channel.resolve_queue(method.queue);
  KOINE_TRY(queue);
  const Answer<std::uint64_t> count =
      channel.host().delete_queue(*queue, {method.if_unused, method.if_empty});
  if (!count && count.error() != Error::QueueNotFound) {
    return to_refusal(count.error(), channel.about_queue(*queue));
  }
  if (!method.no_wait) channel.send(QueueDeleteOk{count ? wire_count(*count) : 0});
  return {};
}

}  // namespace koine::amqp09
