#include "server/definitions_loader.h"

#include "access/equivalence.h"
#include "base/log.h"
#include "core/host.h"

namespace koine {
namespace {

template <typename T>
Result<void> to_outcome(const Answer<T>& answer) {
  if (answer) return {};
  if (answer.error() == Error::InvalidName) return Failure{"its name is empty or too long"};
  if (answer.error() == Error::InvalidBinding) return Failure{"it makes no sense to its exchange"};
  return Failure{"it would exceed a limit of the host"};
}

Result<void> require_no(std::string_view property) {
  if (property.empty()) return {};
  return Failure{fmt::format("it exists with another '{}', and is kept as it is", property)};
}

Result<void> define(Host& host, const std::string& name, const ExchangeSpec& spec) {
  const Exchange* exchange = host.state().find_exchange(name);
  if (exchange != nullptr) return require_no(difference(spec, exchange->spec));
  return to_outcome(host.topology().create_exchange(name, spec));
}

Result<void> define(Host& host, const std::string& name, const QueueSpec& spec) {
  const Queue* queue = host.state().find_queue(name);
  if (queue != nullptr) return require_no(difference(spec, queue->spec));
  return to_outcome(host.topology().create_queue(name, spec, 0));
}

Result<void> define(Host& host, const BindingDefinition& binding) {
  if (binding.source.empty() || binding.destination.empty()) {
    const bool is_implied = !binding.to_exchange && binding.key == binding.destination;
    if (is_implied) return {};
    return Failure{"the default exchange takes no bindings"};
  }
  Exchange* source = host.state().find_exchange(binding.source);
  if (source == nullptr) return Failure{"its source does not exist"};
  Destination* destination = host.state().find_queue(binding.destination);
  if (binding.to_exchange) destination = host.state().find_exchange(binding.destination);
  if (destination == nullptr) return Failure{"its destination does not exist"};
  return to_outcome(host.topology().bind(*source, *destination, binding.key, binding.arguments));
}

/// A large file is more than one batch may hold.
Result<void> make_room(Host& host, const AwaitDisk& await_disk) {
  while (!host.recorder().admit_bookkeeping()) KOINE_TRY(await_disk());
  return {};
}

template <typename Spec>
Result<void> define_all(Host& host, std::string_view kind,
                        const std::vector<std::pair<std::string, Spec>>& objects,
                        const AwaitDisk& await_disk) {
  for (const auto& [name, spec] : objects) {
    KOINE_TRY(make_room(host, await_disk));
    if (const Result<void> defined = define(host, name, spec); !defined) {
      log_omission(fmt::format("{} '{}' in vhost '{}': {}", kind, name, host.name(),
                               defined.error().message));
    }
  }
  return {};
}

Result<void> define_entities(Host& host, const HostDefinitions& definitions,
                             const AwaitDisk& await_disk) {
  Link link("the definitions", [] {});
  HostHandle handle(host, link, "", Rights(), Sync::Interval);
  for (const amqp10::service_bus::Plan& plan : definitions.entities) {
    amqp10::Handled outcome = carry_out(handle, plan);
    for (; !outcome && outcome.error().is_stall(); outcome = carry_out(handle, plan))
      KOINE_TRY(await_disk());
    if (!outcome)
      log_omission(fmt::format("entity '{}': {}", plan.entity.path(), outcome.error().description));
  }
  return {};
}

}  // namespace

Result<void> load_definitions(Host& host, const HostDefinitions& definitions,
                              const AwaitDisk& await_disk) {
  KOINE_TRY(define_all(host, "exchange", definitions.exchanges, await_disk));
  KOINE_TRY(define_all(host, "queue", definitions.queues, await_disk));
  for (const BindingDefinition& binding : definitions.bindings) {
    KOINE_TRY(make_room(host, await_disk));
    if (const Result<void> defined = define(host, binding); !defined) {
      log_omission(fmt::format("binding from '{}' to '{}' with key '{}' in vhost '{}': {}",
                               binding.source, binding.destination, binding.key, host.name(),
                               defined.error().message));
    }
  }
  return define_entities(host, definitions, await_disk);
}

void log_omission(std::string_view omission) { log::warning("definitions: {}", omission); }

}  // namespace koine
