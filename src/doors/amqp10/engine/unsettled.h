#pragma once

#include <absl/container/btree_map.h>

#include <memory>

#include "doors/amqp10/engine/outlet.h"

namespace koine::amqp10 {

class OpenTransaction;

/// Numbers the deliveries that leave by one session, and keeps the leases of those that the client
/// has not settled.
class Unsettled : public std::enable_shared_from_this<Unsettled> {
 public:
  Unsettled(Client& client, std::uint16_t channel) : client_(client), channel_(channel) {}

  /// Gives the delivery's id. `lease` may be null.
  [[nodiscard]] std::uint32_t add(Outlet& outlet, const LeaseToken* lease);
  /// Answers if the client has not settled.
  Handled apply(const Disposition& disposition);
  /// For a link that ends, or with null for all of them.
  void give_up(Outlet* outlet, Parting parting);
  /// Drops those whose leases have run out or were settled some other way, once there are many.
  void sweep();

  // For a transaction that took the delivery of that number.

  /// Settles it with the client, unless the client has done so.
  void on_committed(std::uint64_t number, Descriptor outcome);
  /// True if the client still holds it.
  [[nodiscard]] bool on_rolled_back(std::uint64_t number);

 private:
  static constexpr std::size_t sweep_size_min = 65'536;

  struct Entry {
    Outlet* outlet = nullptr;
    LeaseToken lease;
    bool is_in_transaction = false;
  };
  /// By a count that does not wrap, whose low half is the delivery's id.
  using Entries = absl::btree_map<std::uint64_t, Entry>;

  Entries::iterator erase(Entries::iterator entry);
  /// Gives whether the entry is done with.
  bool settle(std::uint64_t number, Entry& entry, const Outcome& outcome, bool is_settled,
              OpenTransaction* transaction);
  void answer(std::uint64_t number, ByteView state);

  Client& client_;
  const std::uint16_t channel_;
  Entries entries_;
  std::uint64_t next_number_ = 0;
  std::size_t sweep_size_ = sweep_size_min;
};

}  // namespace koine::amqp10
