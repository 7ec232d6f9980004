#include "doors/kafka/admission.h"

#include "access/credentials.h"
#include "base/log/log.h"

namespace koine::kafka {
namespace {

template <typename Request>
std::optional<Request> read_if(const RequestHeader& header, Reader& body) {
  if (header.api_key != Request::api.key || header.version > Request::api.version_max)
    return std::nullopt;
  Request request;
  body(request);
  return body.ok() ? std::optional(request) : std::nullopt;
}

template <typename Response>
void answer_or_close(Link& link, const RequestHeader& header, Response response) {
  ResponseFrame frame(link, header);
  frame.write(response);
  frame.finish();
  if (response.error != ErrorCode::None) link.close();
}

}  // namespace

HostHandle* Admission::handle() {
  if (!handle_ && gate_.is_open_to_all()) std::ignore = enter(gate_.act_as("").value());
  return handle_.get();
}

std::optional<Outcome> Admission::serve(const RequestHeader& header, Reader& body) {
  if (const auto request = read_if<SaslHandshakeRequest>(header, body)) {
    shake_hands(header, *request);
    return Outcome::Done;
  }
  if (const auto request = read_if<SaslAuthenticateRequest>(header, body))
    return authenticate(header, *request);
  return std::nullopt;
}

void Admission::shake_hands(const RequestHeader& header, const SaslHandshakeRequest& request) {
  SaslHandshakeResponse response{.mechanisms = {"PLAIN"}};
  if (handle_ || awaits_ != Awaits::Handshake) {
    response.error = ErrorCode::IllegalSaslState;
  } else if (request.mechanism != "PLAIN") {
    log::info("closing {}: it asked for {}, and only PLAIN is offered", link_.peer(),
              in_quotes(request.mechanism));
    response.error = ErrorCode::UnsupportedSaslMechanism;
  }
  awaits_ = header.version == 0 ? Awaits::BareToken : Awaits::Authenticate;
  answer_or_close(link_, header, response);
}

Outcome Admission::authenticate(const RequestHeader& header,
                                const SaslAuthenticateRequest& request) {
  const Handled<> outcome =
      awaits_ == Awaits::Authenticate && !handle_
          ? log_in(request.token.view)
          : Refusal{ErrorCode::IllegalSaslState, "A SaslHandshake must come first."};
  if (!outcome && outcome.error().is_stall) return Outcome::Stalled;
  answer_or_close(link_, header,
                  outcome
                      ? SaslAuthenticateResponse{}
                      : SaslAuthenticateResponse{outcome.error().code, outcome.error().message});
  return Outcome::Done;
}

Outcome Admission::take_bare_token(ByteView token) {
  const Handled<> outcome = log_in(token);
  if (!outcome && outcome.error().is_stall) return Outcome::Stalled;
  outcome ? link_.out().put<std::int32_t>(0) : link_.close();
  return Outcome::Done;
}

Handled<> Admission::log_in(ByteView token) {
  const std::optional<Credentials> credentials = parse_sasl_plain(token);
  if (!credentials)
    return Refusal{ErrorCode::SaslAuthenticationFailed, "The PLAIN message is malformed."};
  if (!credentials->acts_as.empty() && credentials->acts_as != credentials->user) {
    return Refusal{ErrorCode::SaslAuthenticationFailed, "A user cannot act as another."};
  }
  const auto principal = gate_.log_in(login_, credentials->user, credentials->password);
  if (principal) return enter(*principal);
  return Refusal{ErrorCode::SaslAuthenticationFailed,
                 "Authentication failed: Invalid username or password",
                 principal.error() == LoginDenial::Pending};
}

Handled<> Admission::enter(const Principal& principal) {
  auto opened = gate_.open(principal, principal.default_host(), link_);
  if (!opened) {
    return Refusal{ErrorCode::SaslAuthenticationFailed,
                   fmt::format("The user cannot use the virtual host {}.",
                               in_quotes(principal.default_host()))};
  }
  handle_ = std::move(*opened);
  awaits_ = Awaits::Handshake;
  link_.establish({});
  return {};
}

}  // namespace koine::kafka
