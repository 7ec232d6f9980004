#pragma once

#include <unordered_map>

#include "sdk/amqp10/link.h"

namespace koine::sdk::proton {

enum class Receipt : std::uint64_t {};

struct Arrival {
  std::string encoded;
  Receipt receipt{};
};

/// What a receiver says of a delivery.
struct Verdict {
  /// `PN_ACCEPTED`, `PN_RELEASED`, `PN_REJECTED`, or `PN_MODIFIED` for a failed delivery.
  std::uint64_t outcome = PN_ACCEPTED;
  /// The error of a rejection. `info` is an encoded map.
  std::string condition;
  std::string description;
  std::string info;
};

/// Takes encoded messages from a link, and never gives more credit than its window allows.
class Receiver {
 public:
  /// However wide the window, no more than this many are fetched ahead.
  static constexpr std::size_t ahead_count_max = 256;

  explicit Receiver(Link link) : link_(std::move(link)) {}

  [[nodiscard]] const Link& link() const { return link_; }

  /// Gives credit or takes it back, so that no more than `window` can be unsettled.
  Outcome<void> fit_credit(std::size_t window);

  /// A message that has begun to come within `wait` is waited for.
  Outcome<std::optional<Arrival>> receive(Millis wait, std::size_t window);

  /// Takes back the broker's credit, and then releases what has been fetched ahead.
  Outcome<void> drain();

  /// Settles as many as it can, and gives the first failure.
  Outcome<void> settle(std::span<const Receipt> receipts, const Verdict& verdict);

 private:
  /// The next delivery, if all of it has come.
  pn_delivery_t* next_whole();
  Outcome<void> read_answer(pn_delivery_t* delivery, const Verdict& verdict) const;

  Link link_;
  std::unordered_map<Receipt, pn_delivery_t*> held_;
  std::uint64_t taken_count_ = 0;
};

}  // namespace koine::sdk::proton
