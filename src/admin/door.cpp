#include "admin/door.h"

#include <algorithm>

#include "access/browser_guard.h"
#include "access/credentials.h"
#include "access/http_door.h"
#include "admin/calls/json.h"
#include "admin/pages.h"
#include "admin/router.h"
#include "base/base64.h"
#include "doors/stomp/door.h"

namespace koine::admin {
namespace {

std::optional<Credentials> basic_credentials(const http::Incoming& request) {
  constexpr std::string_view scheme = "Basic ";
  const std::string_view header = request.find("authorization").value_or("");
  if (!http::equals_in_any_case(header.substr(0, scheme.size()), scheme)) return std::nullopt;
  return parse_name_and_password(decode_base64(header.substr(scheme.size())).value_or(""));
}

Reply reply_for(const Fault& fault, const http::Incoming& request) {
  Reply reply = json_reply({{"error", fault.error}, {"reason", fault.reason}}, fault.status);
  // The console has a form of its own, over which a browser would show its dialog.
  if (fault.status == 401 && !request.find("x-requested-with")) {
    reply.headers.emplace_back("WWW-Authenticate", R"(Basic realm="Koine", charset="UTF-8")");
  }
  return reply;
}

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
  // A message may come in base64.
  AdminDoor(Gate& gate, Link& link, Commons& commons)
      : HttpDoor(gate, link, 2 * gate.limits().batch_size(), commons.strangers_size),
        commons_(commons),
        login_(link) {}

 private:
  void serve(const http::Incoming& request) override {
    // Listings are of one broker, so the next request must start from the one that the client
    // chose.
    if (link().hop_count() > 0 && request.path() != "/ws") mark_last();
    if (request.path() == "/ws") {
      if (check_upgrade(request))
        upgrade(stomp::open_door(gate(), link()), std::nullopt, stomp_subprotocol(request));
      return;
    }
    if (call_ && call_->take_eviction()) {
      call_.reset();
      reply_ = reply_for(
          {503, "unavailable",
           "The virtual host has gone, or the user's rights have changed. The request may have "
           "taken effect."},
          request);
    }
    if (!reply_) {
      Outcome outcome = run(request);
      if (!outcome && outcome.error().is_wait()) return;
      reply_ = outcome ? std::move(*outcome) : reply_for(outcome.error(), request);
    }
    if (call_ && call_->is_held()) return;
    call_.reset();
    send(*reply_);
    reply_.reset();
  }

  Outcome run(const http::Incoming& request) {
    if (!call_) {
      if (std::optional<Reply> page = page_for(request)) return std::move(*page);
      KOINE_TRY(begin_call(request));
    }
    call_->begin_slice();
    return route_->handle(*call_);
  }

  Handled<> begin_call(const http::Incoming& request) {
    // A browser sends the password that it has been given along with any page's request.
    if (is_from_another_origin(request))
      return Fault{403, "forbidden", "Requests from other sites' web pages are refused."};
    Handled<Routed> routed = find_route(request);
    KOINE_TRY(routed);
    route_ = routed->route;
    std::optional<Principal> principal;
    if (!route_->is_public) {
      const Handled<Principal> known = log_in(request);
      KOINE_TRY(known);
      principal = *known;
    }
    return check_parameters(*route_, call_.emplace(gate(), link(), commons_.broker, request,
                                                   principal, std::move(routed->parts)));
  }

  Handled<Principal> log_in(const http::Incoming& request) {
    const std::optional<Credentials> given = basic_credentials(request);
    if (!given && !gate().is_open_to_all())
      return Fault{401, "not_authorized", "This needs a user name and a password."};
    const Credentials credentials = given.value_or(Credentials{});
    const auto principal = gate().log_in(login_, credentials.user, credentials.password);
    if (!principal && principal.error() == LoginDenial::Pending) return Fault{};
    if (!principal) return Fault{401, "not_authorized", "The user name or the password is wrong."};
    mark_logged_in();
    return *principal;
  }

  void send(const Reply& reply) {
    std::vector<http::Header> headers{{"X-Content-Type-Options", "nosniff"},
                                      {"Cross-Origin-Resource-Policy", "same-origin"}};
    for (const auto& [name, value] : reply.headers) headers.push_back({name, value});
    const bool has_tag = std::ranges::count(headers, "ETag", &http::Header::name) > 0;
    headers.push_back({"Cache-Control", has_tag ? "no-cache" : "no-store"});
    if (!reply.content_type.empty()) headers.push_back({"Content-Type", reply.content_type});
    respond(reply.status, headers, {reply.body});
  }

  void refuse(const http::Incoming& request, int status, std::string_view reason) override {
    send(reply_for({status, "refused", std::string(reason)}, request));
  }

  Commons& commons_;
  Login login_;
  // Of the request in hand.
  const Route* route_ = nullptr;
  std::optional<Call> call_;
  std::optional<Reply> reply_;
};

}  // namespace

std::unique_ptr<Door> open_door(Gate& gate, Link& link, Commons& commons) {
  return std::make_unique<AdminDoor>(gate, link, commons);
}

}  // namespace koine::admin
