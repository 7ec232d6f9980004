#include "access/host_handle.h"
#include "core/host.h"

namespace koine {

Answer<void> HostHandle::check_declare_exchange(std::string_view name, const ExchangeSpec& spec) {
  KOINE_TRY(require_on_exchange(Right::Configure, name));
  if (!spec.alternate) return {};
  // An alternate exchange is a binding in all but name.
  KOINE_TRY(require_on_exchange(Right::Read, name));
  return require_on_exchange(Right::Write, *spec.alternate);
}

Answer<const ExchangeSpec*> HostHandle::find_exchange(std::string_view name) {
  const Exchange* exchange = host_.state().find_exchange(name);
  if (exchange == nullptr) return Error::ExchangeNotFound;
  if (exchange->spec.durable) hold_for_all();
  return &exchange->spec;
}

Answer<void> HostHandle::create_exchange(std::string_view name, const ExchangeSpec& spec) {
  KOINE_TRY(check_declare_exchange(name, spec));
  KOINE_TRY(host_.recorder().admit_bookkeeping());
  KOINE_TRY(host_.topology().create_exchange(name, spec));
  if (spec.durable) hold_for_all();
  return {};
}

Answer<void> HostHandle::delete_exchange(std::string_view name, DeleteConditions conditions) {
  KOINE_TRY(require_on_exchange(Right::Configure, name));
  Exchange* exchange = host_.state().find_exchange(name);
  if (exchange != nullptr) {
    if (conditions.if_unused && !exchange->outgoing.empty()) return Error::ExchangeInUse;
    host_.topology().delete_exchange(*exchange);
  }
  hold_for_all();
  if (exchange == nullptr) return Error::ExchangeNotFound;
  return {};
}

Answer<HostHandle::BindingEnds> HostHandle::open_ends(const BindingSpec& binding) {
  KOINE_TRY(binding.to_exchange ? require_on_exchange(Right::Write, binding.destination)
                                : require_on_queue(Right::Write, binding.destination));
  KOINE_TRY(require_on_exchange(Right::Read, binding.exchange));
  BindingEnds ends{binding.exchange.empty() ? &host_.topology().default_exchange()
                                            : host_.state().find_exchange(binding.exchange)};
  if (ends.source == nullptr) return Error::ExchangeNotFound;
  if (binding.to_exchange) {
    Exchange* exchange = host_.state().find_exchange(binding.destination);
    if (exchange == nullptr) return Error::ExchangeNotFound;
    ends.destination = exchange;
    ends.is_kept = ends.source->spec.durable && exchange->spec.durable;
  } else {
    const Answer<Queue*> queue = open_queue(binding.destination);
    KOINE_TRY(queue);
    ends.destination = *queue;
    ends.is_kept = ends.source->spec.durable && (*queue)->is_kept();
  }
  return ends;
}

Answer<void> HostHandle::bind(const BindingSpec& binding) {
  const Answer<BindingEnds> ends = open_ends(binding);
  KOINE_TRY(ends);
  KOINE_TRY(host_.recorder().admit_bookkeeping());
  KOINE_TRY(
      host_.topology().bind(*ends->source, *ends->destination, binding.key, binding.arguments));
  if (ends->is_kept) hold_for_all();
  return {};
}

Answer<void> HostHandle::unbind(const BindingSpec& binding) {
  const Answer<BindingEnds> ends = open_ends(binding);
  KOINE_TRY(ends);
  host_.topology().unbind(*ends->source, *ends->destination, binding.key, binding.arguments);
  if (ends->is_kept) hold_for_all();
  return {};
}

void HostHandle::for_each_binding(std::string_view exchange,
                                  const std::function<void(const BindingSpec&)>& visit) const {
  const Exchange* source = host_.state().find_exchange(exchange);
  if (source == nullptr) return;
  for (const Binding& binding : source->outgoing) {
    const Destination& destination = *binding.destination;
    visit({exchange, destination.name, destination.kind == Destination::Kind::Exchange, binding.key,
           binding.arguments});
  }
}

}  // namespace koine
