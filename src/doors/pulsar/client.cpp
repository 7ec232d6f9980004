#include "doors/pulsar/client.h"

#include <fmt/core.h>

#include "access/credentials.h"
#include "access/web_token.h"
#include "base/text.h"

namespace koine::pulsar {

Handled<Principal> identify(Gate& gate, Link& link, Login& login, std::string_view method,
                            std::string_view secret) {
  if (gate.is_open_to_all()) return gate.act_as("").value();
  if (method != "token" && method != "basic") {
    return Refusal{ServerError::Authentication, "Log in with a token, which may be NAME:PASSWORD."};
  }
  // As it is read from a file.
  while (method == "token" && (secret.ends_with('\n') || secret.ends_with('\r')))
    secret.remove_suffix(1);
  const std::optional<Credentials> credentials = parse_name_and_password(secret);
  const auto principal = credentials ? gate.log_in(login, credentials->user, credentials->password)
                                     : log_in_by_web_token(gate, link, secret);
  if (principal) return *principal;
  return Refusal{ServerError::Authentication,
                 "The credentials are wrong, or the token has expired.",
                 principal.error() == LoginDenial::Pending};
}

Handled<std::unique_ptr<Client>> admit(Gate& gate, Link& link, Commons& commons,
                                       const Principal& principal) {
  auto handle = gate.open(principal, principal.default_host(), link);
  if (handle) return std::make_unique<Client>(Client{gate, link, commons, std::move(*handle)});
  if (handle.error() == Denial::TooManyConnections)
    return not_allowed("The broker has too many connections.");
  return Refusal{ServerError::Authorization, fmt::format("The user cannot use the virtual host {}.",
                                                         in_quotes(principal.default_host()))};
}

}  // namespace koine::pulsar
