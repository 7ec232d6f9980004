#include "doors/amqp09/exchange_methods.h"

#include "access/arguments.h"
#include "doors/amqp09/equivalence.h"

namespace koine::amqp09 {
namespace {

Result<ExchangeSpec, Refusal> to_spec(const ChannelContext& channel,
                                      const ExchangeDeclare& method) {
  if (!is_exchange_type(method.type)) {
    return channel.declaration_error(
        channel_error(ReplyCode::PreconditionFailed, "unknown exchange type '{}'", method.type),
        ReplyCode::CommandInvalid);
  }
  ExchangeSpec spec{.durable = method.durable,
                    .auto_delete = method.auto_delete,
                    .internal = method.internal,
                    .arguments = method.arguments.decode()};
  if (const auto applied = apply_exchange_arguments(method.type, spec); !applied) {
    return channel_error(
        ReplyCode::PreconditionFailed, "{}",
        applied.error().describe(channel.about_exchange(method.exchange).the_exchange()));
  }
  return spec;
}

Verdict require_equivalent(const ChannelContext& channel, const ExchangeSpec& received,
                           const ExchangeSpec& current, const std::string& object) {
  if (const Verdict same =
          require_same("type", type_name_of(received), type_name_of(current), object);
      !same) {
    return channel.declaration_error(same.error());
  }
  if (channel.profile().compares_exchange_type_only) return {};
  KOINE_TRY(require_same_flag("durable", received.durable, current.durable, object));
  KOINE_TRY(require_same_flag("auto_delete", received.auto_delete, current.auto_delete, object));
  KOINE_TRY(require_same_flag("internal", received.internal, current.internal, object));
  return require_same_argument("alternate-exchange", received.arguments, current.arguments, object);
}

Verdict declare(ChannelContext& channel, const ExchangeDeclare& method) {
  const Subject subject = channel.about_exchange(method.exchange);
  const auto spec = to_spec(channel, method);
  KOINE_TRY(spec);
  if (const auto allowed = channel.host().check_declare_exchange(method.exchange, *spec);
      !allowed) {
    return to_refusal(allowed.error(), subject);
  }
  if (const auto current = channel.host().find_exchange(method.exchange)) {
    return require_equivalent(channel, *spec, **current, subject.the_exchange());
  }
  if (method.exchange.starts_with(reserved_prefix)) {
    return channel.declaration_error(
        channel_error(ReplyCode::AccessRefused,
                      "exchange name '{}' contains reserved prefix 'amq.*'", method.exchange));
  }
  const Answer<void> created = channel.host().create_exchange(method.exchange, *spec);
  if (!created) return to_refusal(created.error(), subject);
  return {};
}

template <typename Method>
BindingSpec to_binding(const Method& method) {
  return {method.source, method.destination, true, method.routing_key, method.arguments.decode()};
}

}  // namespace

Refusal default_exchange_refusal() {
  return channel_error(ReplyCode::AccessRefused, "operation not permitted on the default exchange");
}

Refusal invalid_binding_refusal(const ChannelContext& channel, const BindingSpec& binding) {
  const auto source = channel.host().find_exchange(binding.exchange);
  const Value* mode = find_field(binding.arguments, "x-match");
  if (!source || (*source)->type != ExchangeType::Headers || mode == nullptr) {
    return to_refusal(Error::InvalidBinding, channel.about_exchange(binding.exchange));
  }
  if (const auto* text = mode->get_if<std::string>()) {
    return channel_error(
        ReplyCode::PreconditionFailed,
        "Invalid x-match field value <<\"{}\">>; expected all, any, all-with-x, or any-with-x",
        *text);
  }
  return channel_error(ReplyCode::PreconditionFailed,
                       "Invalid x-match field type {} (value {}); expected longstr",
                       type_name(*mode), to_text(*mode).value_or("..."));
}

Verdict handle(ChannelContext& channel, const ExchangeDeclare& method) {
  if (method.exchange.empty()) return default_exchange_refusal();
  if (!method.passive) {
    KOINE_TRY(declare(channel, method));
  } else if (const auto found = channel.host().find_exchange(method.exchange); !found) {
    return to_refusal(found.error(), channel.about_exchange(method.exchange));
  }
  if (!method.no_wait) channel.send(ExchangeDeclareOk{});
  return {};
}

Verdict handle(ChannelContext& channel, const ExchangeDelete& method) {
  const Subject subject = channel.about_exchange(method.exchange);
  if (method.exchange.empty()) return default_exchange_refusal();
  if (method.exchange.starts_with(reserved_prefix)) {
    return channel_error(ReplyCode::AccessRefused, "deletion of system {} not allowed",
                         subject.the_exchange());
  }
  const Answer<void> deleted =
      channel.host().delete_exchange(method.exchange, {.if_unused = method.if_unused});
  if (!deleted && deleted.error() != Error::ExchangeNotFound) {
    return to_refusal(deleted.error(), subject);
  }
  if (!method.no_wait) channel.send(ExchangeDeleteOk{});
  return {};
}

Verdict handle(ChannelContext& channel, const ExchangeBind& method) {
  if (method.source.empty() || method.destination.empty()) return default_exchange_refusal();
  const BindingSpec binding = to_binding(method);
  if (const Answer<void> bound = channel.host().bind(binding); !bound) {
    if (bound.error() == Error::InvalidBinding) return invalid_binding_refusal(channel, binding);
    const bool blames_destination =
        bound.error() == Error::ExchangeNotFound && channel.host().find_exchange(method.source);
    return to_refusal(bound.error(), channel.about_exchange(blames_destination ? method.destination
                                                                               : method.source));
  }
  if (!method.no_wait) channel.send(ExchangeBindOk{});
  return {};
}

Verdict handle(ChannelContext& channel, const ExchangeUnbind& method) {
  if (method.source.empty() || method.destination.empty()) return default_exchange_refusal();
  const Answer<void> unbound = channel.host().unbind(to_binding(method));
  if (!unbound && unbound.error() != Error::ExchangeNotFound) {
    return to_refusal(unbound.error(), channel.about_exchange(method.source));
  }
  if (!method.no_wait) channel.send(ExchangeUnbindOk{});
  return {};
}

}  // namespace koine::amqp09
