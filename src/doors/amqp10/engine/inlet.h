#pragma once

#include "base/buffer.h"
#include "doors/amqp10/engine/endpoint.h"

namespace koine {
class Transaction;
}

namespace koine::amqp10 {

/// What became of a message that was not refused: null if it was accepted, else a delivery state
/// that lasts until the inlet's next call.
using Intake = Result<Encoded, Refusal>;

/// A whole message that has come in.
struct Shipment {
  ByteView bytes;
  std::uint32_t format = 0;
  /// Null outside a transaction.
  Transaction* transaction = nullptr;
};

/// A link on which the client sends. It joins frames, gives credit and settles.
class Inlet : public Endpoint {
 public:
  /// What a message may hold beside its body.
  static constexpr std::size_t head_size_max = 256 * kibibyte;

  explicit Inlet(const Attaching& attaching);
  ~Inlet() override;

  Handled on_transfer(const Transfer& transfer, ByteView payload);
  Handled on_flow(const Flow& flow) final;

 protected:
  /// A refusal rejects the message, or ends the link if the client has settled it already.
  virtual Intake take(const Shipment& shipment) = 0;

 private:
  static constexpr std::uint32_t credit_max = 4096;

  /// What the first frame of a delivery says.
  struct Label {
    std::uint32_t id = 0;
    std::uint32_t format = 0;
    bool is_settled = false;
    std::optional<std::string> transaction;
  };

  void on_answered() final { give_credit(); }
  void give_credit();
  Handled keep(ByteView payload);
  void drop_from(std::size_t size);
  Handled conclude(const Label& label, ByteView bytes);
  void report(const Label& label, const Intake& intake);

  std::uint32_t delivery_count_;
  std::uint32_t credit_ = 0;
  /// Set between the frames of a delivery.
  std::optional<Label> partial_;
  Buffer parts_;
};

}  // namespace koine::amqp10
