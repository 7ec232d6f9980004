#include "admin/catalog/definitions_loader.h"

#include "access/equivalence.h"
#include "access/host_handle.h"
#include "base/log/log.h"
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

}  // namespace

bool DefinitionsLoader::is_finished(const HostDefinitions& definitions) const {
  return exchange_ == definitions.exchanges.size() && queue_ == definitions.queues.size() &&
         binding_ == definitions.bindings.size() && entity_ == definitions.entities.size();
}

bool DefinitionsLoader::load_next(Host& host, const HostDefinitions& definitions) {
  // A large file is more than one batch may hold.
  if (!host.recorder().admit_bookkeeping()) return false;
  const auto report = [&](const Result<void>& defined, const std::string& subject) {
    if (defined) return;
    omit(fmt::format("{} in vhost '{}': {}", subject, host.name(), defined.error().message));
  };
  if (exchange_ < definitions.exchanges.size()) {
    const auto& [name, spec] = definitions.exchanges[exchange_++];
    report(define(host, name, spec), fmt::format("exchange '{}'", name));
  } else if (queue_ < definitions.queues.size()) {
    const auto& [name, spec] = definitions.queues[queue_++];
    report(define(host, name, spec), fmt::format("queue '{}'", name));
  } else if (binding_ < definitions.bindings.size()) {
    const BindingDefinition& binding = definitions.bindings[binding_++];
    report(define(host, binding), fmt::format("binding from '{}' to '{}' with key '{}'",
                                              binding.source, binding.destination, binding.key));
  } else {
    const amqp10::service_bus::Plan& plan = definitions.entities.at(entity_);
    Link link("the definitions", [] {});
    HostHandle handle(host, link, "", Rights(), Sync::Interval);
    const amqp10::Handled outcome = carry_out(handle, plan);
    if (!outcome && outcome.error().is_stall()) return false;
    if (!outcome)
      omit(fmt::format("entity '{}': {}", plan.entity.path(), outcome.error().description));
    ++entity_;
  }
  return true;
}

void DefinitionsLoader::omit(std::string_view omission) {
  log_omission(omission);
  ++omission_count_;
}

void log_omission(std::string_view omission) { log::warning("definitions: {}", omission); }

}  // namespace koine
