#include <boost/algorithm/string.hpp>

#include "admin/rabbitmq/handlers.h"
#include "admin/rabbitmq/shapes.h"
#include "base/text.h"

namespace koine::admin::rabbitmq {
namespace {

Reply failed_check(std::string_view reason, Json details = Json::object()) {
  details.update({{"status", "failed"}, {"reason", reason}});
  return json_reply(details, 503);
}

bool has_item(const Json& list, const Json& item) { return std::ranges::count(list, item) > 0; }

}  // namespace

// On files, the listeners open only once every host is recovered, and a host that fails stops the
// broker.
Outcome check_serving(Call& call) {
  if (call.broker().cluster && !call.broker().cluster().has_lease)
    return failed_check("This broker has no lease from its database.", Json::object());
  return json_reply({{"status", "ok"}});
}

Outcome check_alarms(Call& call) {
  if (call.gate().full_host_count() == 0) return check_serving(call);
  const Json alarm{{"node", node_name}, {"resource", "disk"}};
  return failed_check("The disk is full.", {{"alarms", Json::array({alarm})}});
}

Outcome check_aliveness(Call& call) {
  const Handled<Visit*> visit = call.visit(call.part(0));
  KOINE_TRY(visit);
  if ((*visit)->operate().is_disk_full()) return failed_check("The disk is full.");
  return check_serving(call);
}

Outcome check_port(Call& call) {
  const auto port = parse_integer<std::uint16_t>(call.part(0));
  if (!port) return bad_request("{} is no port.", in_quotes(call.part(0)));
  Json ports = Json::array();
  for (const OpenListener& listener : call.broker().listeners) ports.push_back(listener.port);
  if (has_item(ports, *port)) return json_reply({{"status", "ok"}, {"port", *port}});
  return failed_check("No listener has that port.", {{"missing", *port}, {"ports", ports}});
}

Outcome check_protocol(Call& call) {
  Json protocols = Json::array();
  for (const OpenListener& listener : call.broker().listeners)
    protocols.push_back(protocol_of(listener));
  std::vector<std::string> wanted;
  boost::algorithm::split(wanted, boost::algorithm::to_lower_copy(call.part(0)),
                          [](char it) { return it == ','; });
  std::erase_if(wanted, [&protocols](const std::string& name) {
    const bool is_amqp = name == "amqp091" || name == "amqp10";
    return has_item(protocols, is_amqp ? "amqp" : protocol_of({name}));
  });
  if (wanted.empty()) return json_reply({{"status", "ok"}, {"protocols", protocols}});
  return failed_check("No listener has that protocol.",
                      {{"missing", wanted}, {"protocols", protocols}});
}

}  // namespace koine::admin::rabbitmq
