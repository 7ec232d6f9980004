#pragma once

#include <array>

#include "core/types.h"
#include "doors/amqp10/engine/endpoint.h"

namespace koine::amqp10 {

/// An encoded message, in pieces.
using Payload = std::array<ByteView, 3>;

/// How a client ends a delivery. Its views are borrowed from the frame.
struct Outcome {
  /// `Accepted`, `Released`, `Modified` or `Rejected`.
  Descriptor kind = Descriptor::Accepted;
  Modified modified;
  std::optional<Fault> error;

  /// Nothing for a state that ends nothing.
  [[nodiscard]] static std::optional<Outcome> of(Encoded state);
};

/// A link on which the client receives. It keeps the credit.
class Outlet : public Endpoint {
 public:
  explicit Outlet(const Attaching& attaching);

  Handled on_flow(const Flow& flow) final;
  /// It may be able to send again, or has been asked to drain. Never called inside a delivery.
  virtual Handled on_room() = 0;

  /// What the outcome means for the message. A refusal leaves it as it is, and is told to a client
  /// that is waiting for an answer.
  virtual Result<Settlement, Refusal> interpret(const LeaseToken&, const Outcome&) {
    return Settlement::Release;
  }
  /// For the messages that it holds when it ends. Nothing leaves them leased.
  [[nodiscard]] virtual std::optional<Settlement> on_parting(Parting parting) const {
    return parting == Parting::Orderly ? Settlement::Release : Settlement::Fail;
  }
  /// Whether its client settles only after the broker has, even inside a transaction.
  [[nodiscard]] bool awaits_answers() const { return rcv_settle_mode() != 0; }
  /// For a delivery that the client settles without saying how.
  [[nodiscard]] const Outcome& default_outcome() const { return default_outcome_; }

  /// Kept by the session.
  std::size_t unsettled_count = 0;

 protected:
  [[nodiscard]] bool settles_on_sending() const { return settles_on_sending_; }
  [[nodiscard]] bool can_send() const;
  [[nodiscard]] bool is_draining() const { return is_draining_; }
  /// `lease` is null if there is nothing to settle. An empty `tag` is filled in. Requires:
  /// `can_send`.
  void send(const Payload& payload, const LeaseToken* lease, ByteView tag = {});
  /// There is nothing more to send now: gives up the credit, if the client asked for that.
  void finish_drain();

 private:
  void report_credit();

  const bool settles_on_sending_;
  Outcome default_outcome_{Descriptor::Released};
  std::uint32_t delivery_count_ = 0;
  std::uint32_t credit_ = 0;
  bool is_draining_ = false;
};

}  // namespace koine::amqp10
