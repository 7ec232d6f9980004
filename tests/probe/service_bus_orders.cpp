#include "probe.h"

#if KOINE_SDK_AMQP10

#include "sdk/amqp10/namespace_url.h"

namespace koine::sdk::probe {
namespace {

/// Where a URL leads, without going there.
Json locate_namespace(const Json& order) {
  const Url url =
      proton::with_namespace_defaults(must(parse_url(order.at("url").get<std::string>())));
  return Json::array({url.hosts.front().text(), url.tls == true});
}

const Operations service_bus_operations{{"locate_namespace", locate_namespace}};

}  // namespace
}  // namespace koine::sdk::probe

#endif
