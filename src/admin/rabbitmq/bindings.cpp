#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "admin/rabbitmq/handlers.h"
#include "admin/rabbitmq/listing.h"
#include "admin/rabbitmq/shapes.h"
#include "base/digest.h"
#include "base/hex.h"
#include "base/text.h"

namespace koine::admin::rabbitmq {
namespace {

/// Stands for a binding's arguments in its path. Empty if it has none.
std::string digest_of_arguments(const Table& arguments) {
  if (arguments.empty()) return "";
  return to_hex(view_of(sha256(dumped(json_of(arguments)))).substr(0, 8));
}

/// The key as in a form, and then `~` and the digest. It is never empty.
std::string properties_key(std::string_view key, const Table& arguments) {
  std::string text = percent_encoded(key, " ");
  boost::algorithm::replace_all(text, "~", "%7E");
  std::ranges::replace(text, ' ', '+');
  if (key.empty() || !arguments.empty()) text += '~' + digest_of_arguments(arguments);
  return text;
}

Json binding_shape(const std::string& host, const Binding& binding) {
  Json shape = declaration_of(host, binding);
  shape["properties_key"] = properties_key(binding.key, binding.arguments);
  return shape;
}

/// The default exchange reaches every queue by its name.
Json implied_binding_shape(const std::string& host, const std::string& queue) {
  return {{"source", ""},
          {"vhost", host},
          {"destination", queue},
          {"destination_type", "queue"},
          {"routing_key", queue},
          {"arguments", Json::object()},
          {"properties_key", properties_key(queue, {})}};
}

/// Which bindings a list has. What is not set does not narrow it.
struct Ends {
  std::optional<std::string> source;
  std::optional<std::string> destination;
  bool to_exchange = false;
};

Handled<Ends> ends_in_path(const Call& call) {
  const std::string& kind = call.part(2);
  if (kind != "q" && kind != "e") return not_found("A binding leads to /q/QUEUE or /e/EXCHANGE.");
  return Ends{exchange_in_path(call, 1), kind == "e" ? exchange_in_path(call, 3) : call.part(3),
              kind == "e"};
}

/// Null if there is none that the user may see.
const Destination* destination_of(OperatorHandle& host, const Ends& ends) {
  if (!host.may_see(*ends.destination)) return nullptr;
  if (ends.to_exchange) return host.state().find_exchange(*ends.destination);
  return host.state().find_queue(*ends.destination);
}

Handled<> add_bindings(const Call& call, Listing& listing, const Ends& ends,
                       const std::string& host_name, OperatorHandle& host, Cursor& cursor) {
  const auto add_those_to = [&](const Destination& destination) -> Handled<> {
    KOINE_TRY(sweep_bindings_to(call, destination, cursor, [&](const Binding& binding) {
      const std::string& source = binding.source->name;
      if ((!ends.source || *ends.source == source) && host.may_see(source) &&
          listing.admits(destination.name))
        listing.add(binding_shape(host_name, binding));
    }));
    if (destination.kind == Destination::Kind::Queue && ends.source.value_or("").empty() &&
        listing.admits(destination.name))
      listing.add(implied_binding_shape(host_name, destination.name));
    return {};
  };
  if (ends.destination) {
    const Destination* destination = destination_of(host, ends);
    return destination != nullptr ? add_those_to(*destination) : Handled<>();
  }
  KOINE_TRY(sweep(call, host.state().queues(), cursor.queue, [&](const Queue& queue) {
    return host.may_see(queue) ? add_those_to(queue) : Handled<>();
  }));
  return sweep(call, host.state().exchanges(), cursor.exchange, [&](const Exchange& exchange) {
    return host.may_see(exchange.name) ? add_those_to(exchange) : Handled<>();
  });
}

Outcome list_bindings_with(Call& call, const Ends& ends) {
  const Handled<Listing*> listing = Listing::of(call);
  KOINE_TRY(listing);
  if (!call.text("sort")) (*listing)->sort_by("vhost,source,destination,routing_key");
  KOINE_TRY((*listing)->tour.visit_hosts(
      call, [&](const std::string& name, OperatorHandle& host, Cursor& cursor) {
        return add_bindings(call, **listing, ends, name, host, cursor);
      }));
  return (*listing)->finish(call);
}

/// The one that the whole path names.
Handled<const Binding*> find_binding(const Call& call, const Visit& visit) {
  const Handled<Ends> ends = ends_in_path(call);
  KOINE_TRY(ends);
  std::string text = call.part(4);
  std::ranges::replace(text, '+', ' ');
  const std::size_t mark = text.find('~');
  const std::string digest = mark != std::string::npos ? text.substr(mark + 1) : "";
  OperatorHandle host = visit.operate();
  const Exchange* source = host.state().find_exchange(*ends->source);
  const Destination* destination = destination_of(host, *ends);
  if (source != nullptr && destination != nullptr) {
    const auto [first, end] =
        destination->bindings.equal_range({source->id, percent_decoded(text.substr(0, mark))});
    for (auto item = first; item != end; ++item) {
      if (digest_of_arguments(item->second.arguments) == digest) return &item->second;
    }
  }
  return not_found("There is no such binding.");
}

/// An error that is about an exchange is about the source, if that is missing.
Handled<> handled_binding(const Answer<void>& answer, const Visit& visit, const BindingSpec& spec) {
  if (answer) return {};
  const bool blames_source = answer.error() == Error::InvalidBinding ||
                             visit.operate().state().find_exchange(spec.exchange) == nullptr;
  return to_fault(answer.error(), *visit.handle, blames_source ? spec.exchange : spec.destination);
}

}  // namespace

Outcome list_bindings(Call& call) { return list_bindings_with(call, {}); }

Outcome list_bindings_from(Call& call) {
  return list_bindings_with(call, {.source = exchange_in_path(call, 1)});
}

Outcome list_bindings_to_exchange(Call& call) {
  return list_bindings_with(call, {.destination = exchange_in_path(call, 1), .to_exchange = true});
}

Outcome list_bindings_to_queue(Call& call) {
  return list_bindings_with(call, {.destination = call.part(1)});
}

Outcome list_bindings_between(Call& call) {
  const Handled<Ends> ends = ends_in_path(call);
  KOINE_TRY(ends);
  return list_bindings_with(call, *ends);
}

Outcome post_binding(Call& call) {
  const Handled<Visit*> visit = call.visit(call.part(0));
  KOINE_TRY(visit);
  const Handled<Ends> ends = ends_in_path(call);
  KOINE_TRY(ends);
  const Body body(call);
  const std::string key = body->text_or("routing_key", "");
  const BindingSpec spec{*ends->source, *ends->destination, ends->to_exchange, key,
                         body->object("arguments").fields()};
  KOINE_TRY(body.check());
  if (spec.exchange.empty() || spec.destination.empty())
    return forbidden("The default exchange takes no bindings.");
  KOINE_TRY(handled_binding((*visit)->handle->bind(spec), **visit, spec));
  return Reply{
      .status = 201,
      .headers = {{"Location", fmt::format("{}/{}", percent_encoded(spec.destination),
                                           percent_encoded(properties_key(key, spec.arguments)))}}};
}

Outcome get_binding(Call& call) {
  const Handled<Visit*> visit = call.visit(call.part(0));
  KOINE_TRY(visit);
  const std::string& queue = call.part(3);
  if (exchange_in_path(call, 1).empty() && call.part(2) == "q" &&
      call.part(4) == properties_key(queue, {}) && (*visit)->operate().find_queue(queue))
    return item_reply(call, implied_binding_shape(call.part(0), queue));
  const Handled<const Binding*> binding = find_binding(call, **visit);
  KOINE_TRY(binding);
  return item_reply(call, binding_shape(call.part(0), **binding));
}

Outcome delete_binding(Call& call) {
  const Handled<Visit*> visit = call.visit(call.part(0));
  KOINE_TRY(visit);
  const Handled<const Binding*> binding = find_binding(call, **visit);
  KOINE_TRY(binding);
  // Unbinding destroys the binding, and perhaps its source.
  const std::string source = (*binding)->source->name;
  const std::string destination = (*binding)->destination->name;
  const std::string key = (*binding)->key;
  const BindingSpec spec{source, destination, call.part(2) == "e", key, (*binding)->arguments};
  KOINE_TRY(handled_binding((*visit)->handle->unbind(spec), **visit, spec));
  return Reply{};
}

}  // namespace koine::admin::rabbitmq
