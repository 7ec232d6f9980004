#include "admin/door.h"

#include "access/http_door.h"
#include "doors/stomp/door.h"

namespace koine::admin {
namespace {

constexpr std::size_t request_size_max = 64 * kibibyte;

/// The CONNECT frame settles the version, whichever of these is chosen.
std::string_view stomp_subprotocol(const http::Incoming& request) {
  for (const std::string_view name : {"v12.stomp", "v11.stomp", "v10.stomp", "stomp"}) {
    for (const auto& [header, value] : request.headers) {
      if (http::equals_in_any_case(header, "sec-websocket-protocol") &&
          http::has_token(value, name))
        return name;
    }
  }
  return {};
}

class AdminDoor final : public HttpDoor {
 public:
  AdminDoor(Gate& gate, Link& link, Commons& commons)
      : HttpDoor(gate, link, request_size_max, commons.strangers_size) {}

 private:
  void serve(const http::Incoming& request) override {
    if (request.path() != "/ws") {
      refuse(request, 404, "There is nothing here. STOMP over WebSocket is at /ws.");
    } else if (check_upgrade(request)) {
      upgrade(stomp::open_door(gate(), link()), std::nullopt, stomp_subprotocol(request));
    }
  }

  void refuse(const http::Incoming&, int status, std::string_view reason) override {
    respond(status, std::array{http::Header{"Content-Type", "text/plain; charset=utf-8"}},
            {reason, "\n"});
  }
};

}  // namespace

std::unique_ptr<Door> open_door(Gate& gate, Link& link, Commons& commons) {
  return std::make_unique<AdminDoor>(gate, link, commons);
}

}  // namespace koine::admin
