#include "access/web_token.h"

#include <nlohmann/json.hpp>

#include <algorithm>

#include "base/base64.h"
#include "base/digest.h"
#include "base/log/log.h"

namespace koine {
namespace {

std::string decode_token_part(std::string_view part) {
  std::string text(part);
  std::ranges::replace(text, '-', '+');
  std::ranges::replace(text, '_', '/');
  return decode_base64(text).value_or("");
}

/// Null if it is not there.
nlohmann::json claim_of(const nlohmann::json& claims, const char* name) {
  return claims.is_object() && claims.contains(name) && claims[name].is_primitive()
             ? claims[name]
             : nlohmann::json();
}

}  // namespace

Result<Principal, LoginDenial> log_in_by_web_token(const Gate& gate, const Link& link,
                                                   std::string_view token) {
  const auto refuse = [&link](std::string_view reason) {
    log::warning("{} failed to log in: its token {}", link.peer(), reason);
    return LoginDenial::BadCredentials;
  };
  const std::size_t first = token.find('.');
  const std::size_t last = token.rfind('.');
  if (first == last) return refuse("is neither NAME:PASSWORD nor a JSON Web Token");
  const auto parse = [](std::string_view part) {
    return nlohmann::json::parse(decode_token_part(part), nullptr, false);
  };
  const nlohmann::json claims = parse(token.substr(first + 1, last - first - 1));
  const nlohmann::json subject = claim_of(claims, "sub");
  if (claim_of(parse(token.substr(0, first)), "alg") != "HS256" || !subject.is_string()) {
    return refuse("needs the algorithm HS256 and a subject");
  }
  auto principal =
      gate.log_in_signed(link, subject.get<std::string>(),
                         decode_token_part(token.substr(last + 1)), [&](std::string_view secret) {
                           return std::string(view_of(hmac_sha256(secret, token.substr(0, last))));
                         });
  KOINE_TRY(principal);
  const double now = std::chrono::duration<double>(gate.wall_time().time_since_epoch()).count();
  const nlohmann::json expiry = claim_of(claims, "exp");
  const nlohmann::json start = claim_of(claims, "nbf");
  if (!expiry.is_null() && (!expiry.is_number() || expiry <= now)) return refuse("has expired");
  if (!start.is_null() && (!start.is_number() || start > now)) return refuse("is not valid yet");
  return principal;
}

}  // namespace koine
