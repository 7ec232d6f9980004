#include "probe.h"

#if KOINE_SDK_AMQP10

#include "sdk/amqp10/namespace_url.h"
#include "sdk/schemes.h"

namespace koine::sdk::probe {
namespace {

/// Where a URL leads, without going there.
Json locate_namespace(const Json& order) {
  const Url url =
      proton::with_namespace_defaults(must(parse_url(order.at("url").get<std::string>())));
  return Json::array({url.hosts.front().text(), url.tls == true});
}

/// Sends a body of `size` bytes, which as JSON would take too long, and says if it comes back
/// whole.
Json pass_large_body(const Json& order) {
  const std::string queue = order.at("queue");
  const std::size_t size = order.at("size");
  Parcel parcel{.body = std::string(size, '.')};
  for (std::size_t at = 0; at < size; at += 1009) parcel.body[at] = static_cast<char>(at);
  Url url = must(parse_url(order.at("url").get<std::string>()));
  const auto transport = must(open_transport(url));
  must(transport->send(queue, {&parcel, 1}));
  const std::optional<Delivery> delivery =
      must(transport->receive(queue, std::chrono::seconds(30), 1));
  return delivery && delivery->parcel.body == parcel.body;
}

const Operations amqp10_operations{{"locate_namespace", locate_namespace},
                                   {"pass_large_body", pass_large_body}};

}  // namespace
}  // namespace koine::sdk::probe

#endif
