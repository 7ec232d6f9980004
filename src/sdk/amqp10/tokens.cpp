#include "sdk/amqp10/tokens.h"

#include "base/base64.h"
#include "base/digest.h"
#include "base/percent.h"
#include "base/text.h"
#include "sdk/amqp10/link_transport.h"
#include "sdk/transport/ambient.h"

namespace koine::sdk::proton {
namespace {

/// Past this all are forgotten, and signed again as they are used.
constexpr std::size_t entity_count_max = 1024;
constexpr std::size_t status_text_size_max = 1000;

std::string audience_of(const Endpoint& endpoint, std::string_view entity) {
  const bool is_usual = endpoint.port == tls_port || endpoint.port == plain_port;
  return fmt::format("sb://{}/{}", is_usual ? endpoint.host : endpoint.text(), entity);
}

std::string sign(std::string_view audience, const AccessKey& key) {
  const std::string resource = percent_encoded(audience);
  const std::int64_t expiry =
      std::chrono::ceil<std::chrono::seconds>(wall_now() + key.lifetime).time_since_epoch().count();
  const Sha256Digest digest = hmac_sha256(key.secret, fmt::format("{}\n{}", resource, expiry));
  return fmt::format("SharedAccessSignature sr={}&sig={}&se={}&skn={}", resource,
                     percent_encoded(encode_base64(view_of(digest))), expiry,
                     percent_encoded(key.name));
}

std::string put_token_request(std::string_view audience, std::string_view token,
                              std::string_view reply_to) {
  const std::string id = amqp10::encode(random_uuid());
  return amqp10::written([&](amqp10::Writer& writer) {
    writer.put(amqp10::Properties{.message_id = {id}, .reply_to = reply_to});
    writer.describe(amqp10::Descriptor::ApplicationProperties);
    writer.map([&] {
      writer.entry("operation", "put-token");
      writer.entry("type", "servicebus.windows.net:sastoken");
      writer.entry("name", audience);
    });
    writer.describe(amqp10::Descriptor::Value);
    writer.put(token);
  });
}

}  // namespace

Outcome<Tokens> Tokens::attach(Client& client, AccessKey key) {
  const Node node{.address = "$cbs"};
  Outcome<Link> requests = Link::attach(client, Link::Role::Sender, node);
  KOINE_TRY(requests);
  Outcome<Link> replies = Link::attach(client, Link::Role::Receiver, node);
  KOINE_TRY(replies);
  return Tokens(std::move(*requests), std::move(*replies), std::move(key));
}

Outcome<void> Tokens::authorize(std::string_view entity) {
  if (pending_) KOINE_TRY(await_reply());
  if (!is_due(entity)) return {};
  KOINE_TRY(ask(entity));
  return await_reply();
}

Outcome<void> Tokens::refresh(std::string_view entity) {
  if (!pending_ && is_due(entity)) KOINE_TRY(ask(entity));
  if (!pending_) return {};
  const Outcome<std::optional<Arrival>> reply = replies_.receive(Millis::zero(), 1);
  KOINE_TRY(reply);
  return *reply ? take_reply(**reply) : Outcome<void>();
}

bool Tokens::is_due(std::string_view entity) const {
  const auto found = renewals_.find(entity);
  return found == renewals_.end() || found->second <= instant_now();
}

Outcome<void> Tokens::ask(std::string_view entity) {
  KOINE_TRY(check_address(entity));
  const std::string audience = audience_of(requests_.link().client().endpoint(), entity);
  const std::string token = key_.token.empty() ? sign(audience, key_) : key_.token;
  // Some brokers drop a reply for which there is no credit yet.
  KOINE_TRY(replies_.fit_credit(1));
  KOINE_TRY(requests_.offer(put_token_request(audience, token, replies_.link().name()), {}));
  pending_ = {std::string(entity), instant_now() + Millis(key_.lifetime) / 2};
  return {};
}

Outcome<void> Tokens::await_reply() {
  KOINE_TRY(requests_.confirm());
  const Client& client = replies_.link().client();
  const Outcome<std::optional<Arrival>> reply = replies_.receive(client.timeout(), 1);
  KOINE_TRY(reply);
  if (!*reply) return lost("{} did not answer a token in time", client.endpoint().text());
  return take_reply(**reply);
}

Outcome<void> Tokens::take_reply(const Arrival& reply) {
  Request request = *std::exchange(pending_, std::nullopt);
  KOINE_TRY(replies_.settle({&reply.receipt, 1}, {PN_ACCEPTED}));
  amqp10::Incoming message;
  std::ignore = amqp10::parse_message(reply.encoded, message);
  const amqp10::Item& fields = message.application_properties;
  const std::int64_t status = fields.find("status-code").as_signed().value_or(0);
  if (status == 200 || status == 202) {
    if (renewals_.size() == entity_count_max) renewals_.clear();
    renewals_[std::move(request.entity)] = request.renew_at;
    return {};
  }
  const bool is_passing = status == 408 || status == 429 || status >= 500;
  const bool has_key = !key_.name.empty() || !key_.token.empty();
  const std::string_view reason = fields.find("status-description").as_text().value_or("");
  return Fault{is_passing ? Fault::Kind::Lost : Fault::Kind::Refused,
               fmt::format("{} refused access to {}{}: {} (status {})",
                           replies_.link().client().endpoint().text(), in_quotes(request.entity),
                           has_key ? "" : ", for which the URL has no key",
                           printable(shortened(reason, status_text_size_max)), status)};
}

}  // namespace koine::sdk::proton
