#pragma once

#include "core/state.h"

namespace koine::data {

/// Replays a log that may have holes. Where a record refers to something that a hole took, it makes
/// up what is needed to keep messages, and notes what is known to be gone.
class Mender {
 public:
  /// What the holes did to one partition.
  struct Harm {
    /// Known to have been published, and not known to have been settled.
    OffsetSet lost;
    /// A hole may have settled any message below this.
    Offset suspect_end = 0;
    /// How many offsets the holes may have given out since the last that is known.
    std::uint64_t unseen = 0;
    /// Some group's settlements cannot be told from another's, and so do not count.
    bool lacks_settlements = false;
  };

  explicit Mender(std::size_t segment_size) : state_(segment_size) {}

  /// Fails if a record is malformed, or contradicts the state with no hole to explain that.
  Result<void> replay(ByteView records);
  /// `size` bytes of log are missing here; nothing if it is not known how many.
  void skip_hole(std::optional<std::uint64_t> size);

  [[nodiscard]] State& state() { return state_; }
  [[nodiscard]] bool has_holes() const { return has_holes_; }
  [[nodiscard]] std::uint64_t dropped_changes() const { return dropped_changes_; }
  [[nodiscard]] const Harm& harm_to(const Partition& partition) { return harm_[partition.id]; }
  [[nodiscard]] std::string name_of(const Queue& queue) const;
  [[nodiscard]] bool is_rescued(const Queue& queue) const;

 private:
  void mend(const record::QueueCreated& record);
  void mend(const record::GroupCreated& record);
  void mend(const record::PartitionAdded& record);
  void mend(const record::KeepingChanged& record);
  void mend(const record::ExchangeCreated& record);
  void mend(const record::Bound& record);
  void mend(const record::Published& record);
  void mend(const record::Delivered& record);
  void mend(const record::Settled& record);
  void mend(const record::Doomed& record);
  void mend(const record::ListRenamed& record);
  void mend(const record::KeyChanged& record);
  /// Any other record changes only its subject, so one that has lost that does not matter.
  void mend(const record::Record& record) { std::ignore = apply(record); }

  [[nodiscard]] bool apply(const record::Record& record) { return state_.apply(record); }
  void apply_change(const record::Record& record);
  /// Gives the queue this name, and says what to call it in the state.
  std::string claim_name(Id queue, std::string_view name);
  Partition* rescue(Id partition);
  void add_group(const Queue& queue, std::string_view name, const GroupSpec& spec = {});
  /// The offsets below `end` have been given out.
  void reach(Partition& partition, Offset end);

  State state_;
  std::map<Id, Harm> harm_;
  /// The queues whose name is not the one in the state.
  std::map<Id, std::string> names_;
  /// Far above any that the log may use.
  Id next_made_up_id_ = Id{1} << 62;
  std::uint64_t dropped_changes_ = 0;
  bool has_holes_ = false;
};

}  // namespace koine::data
