#pragma once

#include <deque>
#include <map>
#include <set>

#include "sdk/pulsar/assembler.h"

namespace koine::sdk {

/// The deliveries that have been fetched and not yet settled, and the entries that they came in.
/// It does no I/O, and says what the broker is to be told.
class PulsarLedger {
 public:
  /// By the consumer's id.
  using Ids = std::map<std::uint64_t, std::vector<pulsar::MessageId>>;

  /// No member is handed out before `due`.
  void add(std::uint64_t consumer_id, PulsarEntry entry, std::optional<Instant> due);
  [[nodiscard]] std::optional<Delivery> take(Instant now);
  /// When the first that came early falls due.
  [[nodiscard]] Instant next_due() const { return early_.empty() ? never : early_.begin()->first; }

  [[nodiscard]] bool holds(const Delivery& delivery) const;
  // These three require `holds`.
  /// Whether redelivering its entry would bring no other message.
  [[nodiscard]] bool is_alone(const Delivery& delivery) const;
  /// Adds its entry to `ids` if it was the last of it.
  void settle(const Delivery& delivery, Ids& ids);
  /// It will be taken again.
  void put_back(const Delivery& delivery);

  /// The batches of which only some have been settled here, each with its `ack_set`.
  [[nodiscard]] Ids partly_settled() const;
  /// No receipt that it has given is valid afterwards.
  void clear();

  [[nodiscard]] std::size_t held_count() const { return held_.size(); }
  /// How much of the window is used up.
  [[nodiscard]] std::size_t load() const;

 private:
  /// An entry's number, and a member's index.
  using Receipt = std::pair<std::uint64_t, std::size_t>;

  struct Open {
    std::uint64_t consumer_id = 0;
    std::vector<pulsar::MessageId> ids;
    /// A bit for each member.
    std::vector<std::uint64_t> unsettled;
    std::size_t unsettled_count = 0;
    std::size_t fetched_count = 0;
  };

  static Receipt receipt_of(const Delivery& delivery);

  std::map<std::uint64_t, Open> entries_;
  std::uint64_t entry_count_ = 0;
  std::deque<Delivery> ready_;
  std::multimap<Instant, Delivery> early_;
  std::set<Receipt> held_;
};

}  // namespace koine::sdk
