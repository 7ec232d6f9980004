#pragma once

#include "doors/kafka/call.h"
#include "wire/kafka/session_requests.h"

namespace koine::kafka {

/// A connection's login, by SASL PLAIN or, while no user is defined, by nothing.
class Admission {
 public:
  Admission(Gate& gate, Link& link) : gate_(gate), link_(link) {}

  [[nodiscard]] bool may_be_served() const { return handle_ != nullptr || gate_.is_open_to_all(); }
  /// Null unless it may be served.
  [[nodiscard]] HostHandle* handle();

  /// Nothing if the request is not one of SASL's.
  std::optional<Outcome> serve(const RequestHeader& header, Reader& body);
  /// After version 0 of the handshake, the next frame is no request.
  [[nodiscard]] bool awaits_bare_token() const { return awaits_ == Awaits::BareToken; }
  Outcome take_bare_token(ByteView token);

 private:
  enum class Awaits : std::uint8_t { Handshake, BareToken, Authenticate };

  void shake_hands(const RequestHeader& header, const SaslHandshakeRequest& request);
  Outcome authenticate(const RequestHeader& header, const SaslAuthenticateRequest& request);
  Handled<> log_in(ByteView token);
  Handled<> enter(const Principal& principal);

  Gate& gate_;
  Link& link_;
  Login login_{link_};
  Awaits awaits_ = Awaits::Handshake;
  std::unique_ptr<HostHandle> handle_;
};

}  // namespace koine::kafka
