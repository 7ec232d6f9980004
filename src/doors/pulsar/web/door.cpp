#include "doors/pulsar/web/door.h"

#include "access/http_door.h"
#include "base/base64.h"
#include "doors/pulsar/web/admin.h"
#include "doors/pulsar/web/sockets.h"

namespace koine::pulsar {
namespace {

constexpr std::size_t admin_body_size_max = 64 * kibibyte;

class WebDoor final : public HttpDoor {
 public:
  WebDoor(Gate& gate, Link& link, Commons& commons)
      : HttpDoor(gate, link, admin_body_size_max, commons.strangers_size), commons_(commons) {}

 private:
  void serve(const http::Incoming& incoming) override {
    WebRequest request(incoming);
    // A probe has no credentials.
    if (request.take({"admin", "v2", "brokers", "health"}) ||
        request.take({"admin", "v2", "brokers", "ready"})) {
      answer({200, "ok", true});
    } else if (const Handled<> outcome = carry_out(incoming, request);
               !outcome && !outcome.error().is_stall) {
      answer(error_reply(outcome.error()));
    }
  }

  Handled<> carry_out(const http::Incoming& incoming, WebRequest& request) {
    // Even a GET uses a queue, which keeps it from expiring, so a link from elsewhere is not
    // followed.
    const std::string_view site = incoming.find("sec-fetch-site").value_or("none");
    if (gate().is_open_to_all() && site != "none" && site != "same-origin") {
      return Refusal{ServerError::Authorization,
                     "While no user is defined, links from other sites are refused."};
    }
    KOINE_TRY(log_in(incoming, request));
    if (request.take({"ws", "v2"})) return open_socket(incoming, request);
    const Handled<WebReply> reply = serve_admin(*client_, request);
    KOINE_TRY(reply);
    answer(*reply);
    return {};
  }

  Handled<> log_in(const http::Incoming& incoming, const WebRequest& request) {
    const std::string_view header = incoming.find("authorization").value_or("");
    const std::string_view scheme = header.substr(0, header.find(' '));
    // A browser's WebSocket can send no header.
    std::string secret(header.empty() ? request.find("token").value_or("")
                                      : header.substr(std::min(scheme.size() + 1, header.size())));
    const bool is_basic = http::equals_in_any_case(scheme, "basic");
    if (is_basic) secret = decode_base64(secret).value_or("");
    const std::string_view method = is_basic ? "basic" : "token";
    const Handled<Principal> principal =
        identify(gate(), link(), login_, secret.empty() ? "" : method, secret);
    KOINE_TRY(principal);
    mark_logged_in();
    if (client_ && client_->handle->user() == principal->name()) return {};
    // A link can hold its output for only one host at a time.
    if (client_ && link().unsent_size() > 0) return Refusal{.is_stall = true};
    client_.reset();
    auto admitted = pulsar::admit(gate(), link(), commons_, *principal);
    KOINE_TRY(admitted);
    client_ = std::move(*admitted);
    return {};
  }

  Handled<> open_socket(const http::Incoming& incoming, WebRequest& request) {
    const bool is_producer = request.take({"producer"});
    const bool is_consumer = !is_producer && request.take({"consumer"});
    const std::optional<std::string> topic = is_producer || is_consumer || request.take({"reader"})
                                                 ? request.take_topic()
                                                 : std::nullopt;
    if (!topic || request.path.size() != (is_consumer ? 1 : 0)) {
      return Refusal{ServerError::TopicNotFound,
                     "The path must be /ws/v2/ROLE/persistent/TENANT/NAMESPACE/TOPIC, and then a "
                     "consumer's subscription."};
    }
    if (!check_upgrade(incoming)) return {};
    const auto subscription =
        is_consumer ? std::optional<std::string_view>(request.path[0]) : std::nullopt;
    auto inner = is_producer ? open_socket_producer(client_, *topic, request)
                             : open_socket_consumer(client_, *topic, subscription, request);
    KOINE_TRY(inner);
    // Base64 adds a third.
    const std::size_t sent_size_max = (gate().limits().message_size / 3 * 4) + head_size_max;
    upgrade(std::move(*inner), is_producer ? sent_size_max : admin_body_size_max);
    link().establish({});
    return {};
  }

  void refuse(const http::Incoming&, int status, std::string_view reason) override {
    answer(error_reply(status, reason));
  }

  void answer(const WebReply& reply) {
    std::vector<http::Header> headers;
    if (!reply.body.empty())
      headers.push_back({"Content-Type", reply.is_text ? "text/plain" : "application/json"});
    // Not Basic, which a browser would remember and then send for any site's page.
    if (reply.status == 401) headers.push_back({"WWW-Authenticate", "Bearer"});
    respond(reply.status, headers, {reply.body});
  }

  Commons& commons_;
  Login login_{link()};
  std::unique_ptr<Client> client_;
};

}  // namespace

std::unique_ptr<Door> open_web_door(Gate& gate, Link& link, Commons& commons) {
  return std::make_unique<WebDoor>(gate, link, commons);
}

}  // namespace koine::pulsar
