#include "doors/amqp09/queue_methods.h"

#include "access/arguments.h"
#include "access/unique.h"
#include "doors/amqp09/equivalence.h"
#include "doors/amqp09/exchange_methods.h"

namespace koine::amqp09 {
namespace {

constexpr std::string_view type_argument = "x-queue-type";

Verdict require_same_type(const QueueSpec& received, const QueueSpec& current,
                          const std::string& object) {
  const Value* type = find_field(received.arguments, type_argument);
  return require_same(type_argument, type != nullptr ? to_text(*type).value_or("...") : "classic",
                      type_name_of(type_of(current)), object);
}

Verdict require_equivalent(const ChannelContext& channel, const QueueSpec& received,
                           const QueueSpec& current, const Subject& subject) {
  if (received.exclusive != current.exclusive &&
      (received.exclusive || !channel.profile().owner_may_drop_exclusive)) {
    return to_refusal(Error::QueueLocked, subject);
  }
  // Whoever made an implicit queue had no say in its flags or type, so those may differ.
  const bool is_open =
      current.implicit && !received.auto_delete && received.kind == QueueKind::Work;
  const std::string object = subject.the_queue();
  if (!is_open) {
    KOINE_TRY(require_same_flag("durable", received.durable, current.durable, object));
    KOINE_TRY(require_same_flag("auto_delete", received.auto_delete, current.auto_delete, object));
  }
  for (const std::string_view name : known_queue_arguments(type_of(is_open ? received : current))) {
    if (name != type_argument) {
      KOINE_TRY(require_same_argument(name, received.arguments, current.arguments, object));
    } else if (!is_open) {
      KOINE_TRY(require_same_type(received, current, object));
    }
  }
  return {};
}

QueueSpec to_spec(const ChannelContext& channel, const QueueDeclare& method) {
  return {.durable = method.durable,
          .exclusive = method.exclusive,
          .auto_delete = method.auto_delete,
          .arguments = method.arguments.decode(),
          .outlives_owner = method.exclusive && method.durable && !method.auto_delete &&
                            channel.profile().durable_exclusive_outlives_owner};
}

Result<QueueInfo, Refusal> declare(ChannelContext& channel, const QueueDeclare& method,
                                   std::string_view name) {
  const Subject subject = channel.about_queue(name);
  QueueSpec spec = to_spec(channel, method);
  default_queue_type(spec, channel.host().default_type());
  const Result<void, ArgumentFault> applied = apply_queue_arguments(spec);
  if (const Answer<void> allowed = channel.host().check_declare_queue(name, spec); !allowed) {
    return to_refusal(allowed.error(), subject);
  }
  if (method.queue.starts_with(reserved_prefix)) {
    return channel_error(ReplyCode::AccessRefused,
                         "queue name '{}' contains reserved prefix 'amq.*'", name);
  }

  Answer<QueueInfo> info = channel.host().find_queue(name);
  // A queue that was declared before is only compared: what its type does not take is ignored.
  if (!applied && (info ? info->spec->implicit : info.error() == Error::QueueNotFound)) {
    return channel_error(ReplyCode::PreconditionFailed, "{}",
                         applied.error().describe(subject.the_queue()));
  }
  if (info) {
    KOINE_TRY(require_equivalent(channel, spec, *info->spec, subject));
    std::ignore = channel.host().adopt_queue(name);
  } else if (info.error() == Error::QueueNotFound) {
    info = channel.host().create_queue(name, spec);
  }
  if (!info) return to_refusal(info.error(), subject);
  return *info;
}

/// Declaring a direct reply address asks whether the requester is still there.
Verdict declare_reply_address(ChannelContext& channel, const QueueDeclare& method) {
  const bool is_there =
      method.queue == direct_reply_name || channel.host().peek_queue(method.queue);
  if (!is_there) return to_refusal(Error::QueueNotFound, channel.about_queue(method.queue));
  if (!method.no_wait) channel.send(QueueDeclareOk{method.queue, 0, 1});
  return {};
}

template <typename Method>
Result<BindingSpec, Refusal> to_binding(const ChannelContext& channel, const Method& method) {
  const auto queue = channel.resolve_queue(method.queue);
  KOINE_TRY(queue);
  if (method.exchange.empty() && !channel.profile().binds_default_exchange)
    return default_exchange_refusal();
  const bool key_is_implied = method.queue.empty() && method.routing_key.empty();
  return BindingSpec{method.exchange, *queue, false, key_is_implied ? *queue : method.routing_key,
                     method.arguments.decode()};
}

Refusal refusal_of(Error error, const ChannelContext& channel, const BindingSpec& binding) {
  if (error == Error::InvalidBinding) return invalid_binding_refusal(channel, binding);
  return to_refusal(error, {channel.host(), binding.destination, binding.exchange});
}

}  // namespace

Verdict handle(ChannelContext& channel, const QueueDeclare& method) {
  if (method.queue.starts_with(direct_reply_name)) return declare_reply_address(channel, method);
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
  if (const auto info = channel.host().peek_queue(*queue);
      info && type_of(*info->spec) == QueueType::Stream) {
    return connection_error(ReplyCode::NotImplemented,
                            "queue.purge not supported by stream queues {}",
                            channel.about_queue(*queue).the_queue());
  }
  const Answer<std::uint64_t> count = channel.host().purge_queue(*queue);
  if (!count) return to_refusal(count.error(), channel.about_queue(*queue));
  if (!method.no_wait) channel.send(QueuePurgeOk{wire_count(*count)});
  return {};
}

Verdict handle(ChannelContext& channel, const QueueDelete& method) {
  const auto queue = channel.resolve_queue(method.queue);
  KOINE_TRY(queue);
  if (const auto info = channel.host().peek_queue(*queue);
      info && type_of(*info->spec) == QueueType::Quorum && (method.if_unused || method.if_empty)) {
    return connection_error(
        ReplyCode::NotImplemented,
        "cannot delete {}. queue.delete operations with {} flag set are not supported by quorum "
        "queues",
        channel.about_queue(*queue).the_queue(), method.if_unused ? "if-unused" : "if-empty");
  }
  const Answer<std::uint64_t> count =
      channel.host().delete_queue(*queue, {method.if_unused, method.if_empty});
  if (!count &&
      (count.error() != Error::QueueNotFound || channel.profile().missing_queue_fails_delete)) {
    return to_refusal(count.error(), channel.about_queue(*queue));
  }
  if (!method.no_wait) channel.send(QueueDeleteOk{count ? wire_count(*count) : 0});
  return {};
}

}  // namespace koine::amqp09
