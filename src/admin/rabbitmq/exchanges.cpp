#include "access/equivalence.h"
#include "admin/rabbitmq/handlers.h"
#include "admin/rabbitmq/listing.h"
#include "admin/rabbitmq/shapes.h"
#include "base/text.h"

namespace koine::admin::rabbitmq {
namespace {

Json exchange_shape(const Call& call, const std::string& host, const Exchange& exchange) {
  Json shape = declaration_of(host, exchange.name, exchange.spec);
  if (const Policy* policy = best_policy(catalog_of(call).policies_of(host), exchange.name,
                                         Policy::Scope::Exchanges, false))
    shape["policy"] = policy->name;
  return shape;
}

Fault builtin_exchange_fault() {
  return forbidden("The default exchange and the prefix amq. are reserved.");
}

}  // namespace

Outcome list_exchanges(Call& call) {
  const Handled<Listing*> found = Listing::of(call);
  KOINE_TRY(found);
  Listing& listing = **found;
  const auto add_host = [&](const std::string& name, OperatorHandle& host,
                            Cursor& cursor) -> Handled<> {
    KOINE_TRY(sweep(call, host.state().exchanges(), cursor.exchange, [&](const Exchange& it) {
      if (!it.name.empty() && host.may_see(it.name) && listing.admits(it.name))
        listing.add(exchange_shape(call, name, it));
      return Handled<>();
    }));
    if (listing.admits("")) listing.add(declaration_of(name, "", ExchangeSpec()));
    return {};
  };
  KOINE_TRY(listing.tour.visit_hosts(call, add_host));
  return listing.finish(call);
}

Outcome get_exchange(Call& call) {
  const Handled<Visit*> visit = call.visit(call.part(0));
  KOINE_TRY(visit);
  const std::string name = exchange_in_path(call, 1);
  if (name.empty()) return item_reply(call, declaration_of(call.part(0), name, ExchangeSpec()));
  OperatorHandle host = (*visit)->operate();
  if (!host.may_see(name))
    return forbidden(fmt::format("This user has no right on exchange {}.", in_quotes(name)));
  const Exchange* exchange = host.state().find_exchange(name);
  if (exchange == nullptr) return to_fault(Error::ExchangeNotFound, *(*visit)->handle, name);
  return item_reply(call, exchange_shape(call, call.part(0), *exchange));
}

Outcome put_exchange(Call& call) {
  const Handled<Visit*> visit = call.visit(call.part(0));
  KOINE_TRY(visit);
  HostHandle& handle = *(*visit)->handle;
  const std::string name = exchange_in_path(call, 1);
  const Body body(call);
  const std::string type = body->text_or("type", "direct");
  ExchangeSpec spec{.durable = body.flag("durable"),
                    .auto_delete = body.flag("auto_delete"),
                    .internal = body.flag("internal"),
                    .arguments = body->object("arguments").fields()};
  KOINE_TRY(body.check());
  if (!is_exchange_type(type)) return bad_request("There is no exchange type {}.", in_quotes(type));
  if (const auto applied = apply_exchange_arguments(type, spec); !applied)
    return bad_request("{}", applied.error().describe("exchange " + in_quotes(name)));
  KOINE_TRY(handled(handle.check_declare_exchange(name, spec), **visit, name));
  if (name.empty()) return builtin_exchange_fault();

  if (const Answer<const ExchangeSpec*> found = handle.find_exchange(name)) {
    const std::string_view property = difference(spec, **found);
    if (property.empty()) return Reply{};
    return bad_request("The exchange {} exists with another {}.", in_quotes(name), property);
  }
  if (name.starts_with(reserved_prefix)) return builtin_exchange_fault();
  KOINE_TRY(handled(handle.create_exchange(name, spec), **visit, name));
  return Reply{201};
}

Outcome delete_exchange(Call& call) {
  const Handled<Visit*> visit = call.visit(call.part(0));
  KOINE_TRY(visit);
  const Handled<bool> if_unused = call.flag("if-unused");
  KOINE_TRY(if_unused);
  const std::string& name = call.part(1);
  if (name.empty() || name.starts_with(reserved_prefix)) return builtin_exchange_fault();
  KOINE_TRY(
      handled((*visit)->handle->delete_exchange(name, {.if_unused = *if_unused}), **visit, name));
  return Reply{};
}

}  // namespace koine::admin::rabbitmq
