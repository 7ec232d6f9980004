#include "doors/amqp10/service_bus/tokens.h"

#include <boost/algorithm/string/case_conv.hpp>

#include "base/base64.h"
#include "base/digest.h"
#include "base/percent.h"
#include "base/text.h"
#include "doors/amqp10/engine/client.h"
#include "doors/amqp10/service_bus/entity.h"
#include "doors/amqp10/service_bus/status.h"

namespace koine::amqp10::service_bus {
namespace {

constexpr std::size_t token_size_max = 4 * kibibyte;

/// Still percent-encoded, as it was signed.
std::string_view token_field(std::string_view token, std::string_view name) {
  for (token.remove_prefix(token.find(' ') + 1); !token.empty();) {
    const std::string_view field = token.substr(0, token.find('&'));
    if (field.starts_with(name) && field.substr(name.size()).starts_with('=')) {
      return field.substr(name.size() + 1);
    }
    token.remove_prefix(std::min(field.size() + 1, token.size()));
  }
  return {};
}

/// The resource may lack a scheme, but it always starts with a host.
std::string scope_of(std::string_view resource) {
  std::string uri = percent_decoded(resource);
  if (uri.find("://") == std::string::npos) uri.insert(0, "sb://");
  return boost::to_lower_copy(std::string(path_of(uri)));
}

class TokenNode final : public NodeInlet {
 public:
  TokenNode(const Attaching& attaching, Grants& grants) : NodeInlet(attaching), grants_(grants) {}

 private:
  std::optional<Reply> serve(const Incoming& request, Transaction*) override {
    if (request.application_properties.find("operation").as_text() != "put-token") {
      return reply_to(refuse(condition::not_implemented, "$cbs takes only put-token"));
    }
    const Handled outcome = grants_.put(client(), request.body);
    return outcome ? reply_with(status::accepted) : reply_to(outcome.error());
  }

  Grants& grants_;
};

}  // namespace

Handled Grants::put(Client& client, std::string_view token) {
  if (client.handle && !is_binding_) return {};
  const std::string_view resource = token_field(token, "sr");
  const std::string_view seconds = token_field(token, "se");
  const auto expiry = parse_integer<std::uint64_t>(seconds);
  if (!token.starts_with("SharedAccessSignature ") || token.size() > token_size_max || !expiry) {
    return refuse(condition::unauthorized, "the token is not a shared access signature");
  }
  const auto principal = client.gate.log_in_signed(
      client.link, percent_decoded(token_field(token, "skn")),
      percent_decoded(token_field(token, "sig")), [&](std::string_view key) {
        return encode_base64(view_of(hmac_sha256(key, fmt::format("{}\n{}", resource, seconds))));
      });
  if (!principal) return refuse(condition::unauthorized, "InvalidSignature: the token is refused");
  if (client.handle && client.handle->user() != principal->name()) {
    return refuse(condition::unauthorized, "the tokens of one connection must be of one user");
  }
  constexpr std::uint64_t expiry_max = 1'000'000'000'000;
  const WallTime until(std::chrono::seconds(std::min(*expiry, expiry_max)));
  const WallTime now = client.gate.wall_time();
  if (until <= now) return refuse(condition::unauthorized, "ExpiredToken: the token has expired");
  if (expiries_.size() >= count_max) {
    std::erase_if(expiries_, [now](const auto& it) { return it.second <= now; });
  }
  const std::string scope = scope_of(resource);
  if (expiries_.size() >= count_max && !expiries_.contains(scope)) {
    return refuse(condition::limit_exceeded, "a connection may have {} tokens", count_max);
  }
  if (!client.handle) KOINE_TRY(client.enter(*principal));
  is_binding_ = true;
  expiries_[scope] = std::max(expiries_[scope], until);
  return {};
}

Result<WallTime, Refusal> Grants::valid_until(std::string_view address, WallTime now) const {
  if (!is_binding_) return WallTime::max();
  const std::string path = boost::to_lower_copy(std::string(path_of(address)));
  WallTime latest;
  for (std::size_t end = 0; end <= path.size(); ++end) {
    if (end != 0 && end != path.size() && path[end] != '/') continue;
    const auto found = expiries_.find(std::string_view(path).substr(0, end));
    if (found != expiries_.end()) latest = std::max(latest, found->second);
  }
  if (latest > now) return latest;
  return refuse(condition::unauthorized, "no valid token covers {}", in_quotes(address));
}

Handled Pass::check(WallTime now) {
  if (now < valid_until_) return {};
  const auto until = grants_.valid_until(address_, now);
  KOINE_TRY(until);
  valid_until_ = *until;
  return {};
}

Instant Pass::expiry(const HostHandle& handle) const {
  if (valid_until_ == WallTime::max()) return never;
  return handle.instant() + std::min(valid_until_ - handle.wall_time(), duration_max);
}

Opened open_token_node(const Attaching& attaching, Grants& grants) {
  return open_node<TokenNode>(attaching, grants);
}

}  // namespace koine::amqp10::service_bus
