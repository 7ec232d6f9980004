#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>

namespace koine::sdk {

struct KafkaPartition {
  std::string topic;
  std::int32_t number = 0;

  auto operator<=>(const KafkaPartition&) const = default;
};

/// Where a record is, and under which assignment of its partition it was handed out.
struct KafkaPlace {
  KafkaPartition partition;
  std::int64_t offset = 0;
  std::uint64_t tenure = 0;
};

/// Which records of a consumer's partitions are unsettled. A commit covers all that comes before
/// it, so it may reach only as far as the first of those.
class OffsetLedger {
 public:
  using Offsets = std::map<KafkaPartition, std::int64_t>;

  /// Nothing for a record that is read again only because one before it was given back.
  [[nodiscard]] std::optional<KafkaPlace> hand_out(const KafkaPartition& partition,
                                                   std::int64_t offset);

  /// Whether it is handed out, and its partition has been ours ever since.
  [[nodiscard]] bool holds(const KafkaPlace& place) const;

  /// False, with nothing changed, unless it `holds`.
  bool settle(const KafkaPlace& place);

  /// It stays unsettled, and is to be handed out again. True if the consumer must seek to it.
  /// Requires: it `holds`.
  [[nodiscard]] bool give_back(const KafkaPlace& place);

  /// The partition is no longer ours.
  void forget(const KafkaPartition& partition) { accounts_.erase(partition); }

  /// What can be committed and has not been.
  [[nodiscard]] Offsets due() const;
  void note_committed(const Offsets& offsets);

 private:
  struct Account {
    std::uint64_t tenure = 0;
    std::set<std::int64_t> unsettled;
    /// Those of them that wait to be read again.
    std::set<std::int64_t> given_back;
    /// The least offset that the next record can have.
    std::int64_t position = 0;
    /// One past the highest that was handed out.
    std::int64_t end = 0;
    std::int64_t committed = 0;

    [[nodiscard]] std::int64_t settled_end() const {
      return unsettled.empty() ? end : *unsettled.begin();
    }
  };

  std::map<KafkaPartition, Account> accounts_;
  std::uint64_t tenure_count_ = 0;
};

}  // namespace koine::sdk
