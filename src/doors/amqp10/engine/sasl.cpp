#include "doors/amqp10/engine/sasl.h"

#include "access/credentials.h"
#include "wire/amqp10/reader.h"

namespace koine::amqp10 {

void Sasl::offer_mechanisms() const {
  // The last is Service Bus's name for anonymous, which its .NET client insists on.
  const std::string mechanisms = encode(std::vector<Symbol>{{"PLAIN"}, {"ANONYMOUS"}, {"MSSBCBS"}});
  write_frame(client_.link.out(), 0, SaslMechanisms{{mechanisms}});
}

Sasl::Step Sasl::on_frame(const Item& performative) {
  if (has_challenged_) {
    const auto response = read_as<SaslResponse>(performative);
    return response ? check_plain(response->response.bytes) : conclude(false);
  }
  const auto init = read_as<SaslInit>(performative);
  if (!init) return conclude(false);
  const std::string_view mechanism = init->mechanism.text;
  if (mechanism == "ANONYMOUS" || mechanism == "MSSBCBS") return conclude(true);
  if (mechanism != "PLAIN") return conclude(false);
  if (init->initial_response) return check_plain(init->initial_response->bytes);
  has_challenged_ = true;
  write_frame(client_.link.out(), 0, SaslChallenge{});
  return Step::Continue;
}

std::optional<Principal> Sasl::principal() const {
  if (principal_ || !client_.gate.is_open_to_all()) return principal_;
  return client_.gate.act_as("");
}

Sasl::Step Sasl::check_plain(ByteView response) {
  const std::optional<Credentials> credentials = parse_sasl_plain(response);
  if (!credentials) return conclude(false);
  const auto principal = client_.gate.log_in(login_, credentials->user, credentials->password);
  if (!principal && principal.error() == LoginDenial::Pending) return Step::Stall;
  if (principal) principal_ = *principal;
  return conclude(static_cast<bool>(principal));
}

Sasl::Step Sasl::conclude(bool has_passed) const {
  write_frame(client_.link.out(), 0, SaslOutcome{static_cast<std::uint8_t>(has_passed ? 0 : 1)});
  return has_passed ? Step::Passed : Step::Failed;
}

}  // namespace koine::amqp10
