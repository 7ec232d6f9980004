#include "core/topology.h"

namespace koine {

void Topology::add_sources(const Destination& destination, std::vector<Id>& sources) {
  for (const auto& [key, binding] : destination.bindings) sources.push_back(binding.source->id);
}

Answer<Exchange*> Topology::create_exchange(std::string_view name, const ExchangeSpec& spec) {
  if (!is_valid_name(name)) return Error::InvalidName;
  if (state_.find_exchange(name) != nullptr) return Error::NameTaken;
  if (state_.exchanges().size() >= context_.limits.exchanges) return Error::LimitReached;
  recorder_.record(record::ExchangeCreated{state_.next_id(), name, spec});
  Exchange* exchange = state_.find_exchange(name);
  apply_policy(*exchange);
  return exchange;
}

Exchange& Topology::default_exchange() {
  if (state_.find_exchange("") == nullptr)
    recorder_.record(record::ExchangeCreated{state_.next_id()});
  return *state_.find_exchange("");
}

void Topology::delete_exchange(Exchange& exchange) {
  std::vector<Id> sources;
  add_sources(exchange, sources);
  recorder_.record(record::ExchangeDeleted{exchange.id});
  delete_unbound(std::move(sources));
}

Answer<void> Topology::bind(Exchange& source, Destination& destination, std::string_view key,
                            const Table& arguments) {
  if (key.size() > name_size_max) return Error::InvalidName;
  if (!source.matcher->accepts(key, arguments)) return Error::InvalidBinding;
  if (destination.find_binding(source.id, key, arguments) != destination.bindings.end()) return {};
  if (state_.binding_count() >= context_.limits.bindings) return Error::LimitReached;
  recorder_.record(record::Bound{source.id, destination.id, key, arguments});
  return {};
}

void Topology::unbind(Exchange& source, Destination& destination, std::string_view key,
                      const Table& arguments) {
  if (destination.find_binding(source.id, key, arguments) == destination.bindings.end()) return;
  recorder_.record(record::Unbound{{source.id, destination.id, key, arguments}});
  delete_unbound({source.id});
}

void Topology::delete_unbound(std::vector<Id> exchanges) {
  // A loop, not recursion: a chain of exchanges may be as long as a client likes.
  while (!exchanges.empty()) {
    const Exchange* exchange = state_.find_exchange(exchanges.back());
    exchanges.pop_back();
    if (exchange == nullptr || !exchange->spec.auto_delete || !exchange->outgoing.empty()) continue;
    add_sources(*exchange, exchanges);
    recorder_.record(record::ExchangeDeleted{exchange->id});
  }
}

}  // namespace koine
