#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "doors/amqp10/engine/client.h"
#include "doors/amqp10/engine/unsettled.h"

namespace koine::amqp10 {

/// What is left of an allowance that the peer gave when it had seen `seen` of the `sent` so far.
/// The counts wrap.
[[nodiscard]] inline std::uint32_t remaining_of(std::uint32_t allowance, std::uint32_t seen,
                                                std::uint32_t sent) {
  const auto on_the_way =
      static_cast<std::uint32_t>(std::max(0, static_cast<std::int32_t>(sent - seen)));
  return allowance - std::min(allowance, on_the_way);
}

/// One session: its links, and the numbering and windows of its transfers. The broker's channel and
/// handles are the same numbers as the client's. A refusal from any `on` ends the connection.
class Session {
 public:
  /// Answers `begin`.
  Session(Client& client, Dialects& dialects, std::uint16_t channel, const Begin& begin);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() { end(Parting::Abrupt); }

  Handled on(const Attach& attach);
  Handled on(const Flow& flow);
  Handled on(const Transfer& transfer, ByteView payload);
  Handled on(const Disposition& disposition);
  Handled on(const Detach& detach);
  void end(Parting parting);
  /// If `outcome` is a refusal, tells the client and destroys the link.
  void end_if_refused(Endpoint& endpoint, const Handled& outcome);

  // For its links.

  template <Composite T>
  void send(const T& performative) {
    flush_accepted();
    write_frame(client_.link.out(), channel_, performative);
  }
  /// Fills in the session's own fields.
  void send_flow(Flow flow);
  /// Settles a delivery that came in. Neighbours share one frame, which `flush_accepted` writes.
  void accept(std::uint32_t delivery_id);
  void flush_accepted();

  /// After a false, every outlet is told when it is true again.
  [[nodiscard]] bool can_transfer();
  /// Requires: `can_transfer`.
  void transfer(Outlet& outlet, ByteView tag, bool is_settled, const LeaseToken* lease,
                const Payload& payload);

 private:
  static constexpr std::uint32_t window = 1U << 30;

  /// The end of a message that the client's window had no room for.
  struct Remainder {
    Transfer transfer;
    std::string tag;
    /// What it adds to `Client::buffered_size`.
    std::size_t size = 0;
    Buffer bytes;
    /// Of the same link, to follow it.
    std::optional<Flow> then;
  };

  Result<Endpoint*, Refusal> find(std::uint32_t handle) const;
  void refuse_link(std::uint32_t handle, const Refusal& refusal);
  void part_with(Endpoint& endpoint, Parting parting);
  /// Leaves in `payload` what the window had no room for. True if that is nothing.
  bool write_transfers(Transfer transfer, Payload& payload);
  void resume_transfers();
  void drop_remainder();

  Client& client_;
  Dialects& dialects_;
  const std::uint16_t channel_;
  /// Null for a link that the broker has ended, until the client has too.
  boost::unordered_flat_map<std::uint32_t, std::unique_ptr<Endpoint>> links_;
  /// Shared with the transactions that will settle some of it.
  const std::shared_ptr<Unsettled> unsettled_;

  std::uint32_t next_incoming_id_;
  std::uint32_t received_since_flow_ = 0;
  std::uint32_t accepted_first_ = 0;
  std::uint32_t accepted_count_ = 0;

  std::uint32_t next_outgoing_id_ = 0;
  std::uint32_t peer_window_;
  std::optional<Remainder> remainder_;
  bool has_held_back_ = false;
};

}  // namespace koine::amqp10
