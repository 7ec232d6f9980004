#pragma once

#include <bitset>
#include <memory>
#include <set>

#include "core/context.h"
#include "core/publisher.h"

namespace koine {

enum class MessageState : std::uint8_t {
  Ready,
  InFlight,
  BackingOff,
  Deferred,
  /// It waits to be dead-lettered.
  Dying,
  Delayed,
  /// It is kept for other groups, or for later readers.
  Retained,
};
inline constexpr std::size_t message_state_count = 7;

struct ScanSpec {
  /// Without one, the work group's view if that is in use, and else that of the other groups.
  std::optional<std::string> group;
  /// By `MessageState`.
  std::bitset<message_state_count> states;
  /// If there are any, it looks nowhere else.
  std::set<Place> places;
  /// It leaves out what enters a partition once it has come to that.
  bool is_bounded = false;
};

struct ScanCursor {
  /// Counts the partitions that are done. `Place::delayed` once they all are.
  std::uint32_t rank = 0;
  Offset offset = 0;
  /// Of a bounded scan: where this partition ends. 0 until that is known.
  Offset end = 0;
  /// Of the delayed message at `offset`.
  WallTime due;
};

/// A message that a scan has found. Valid until the host is next called.
struct Sight {
  MessageState state{};
  Place place;
  StoredMessage message;
  ByteView stored;
  /// Null unless a group holds it.
  Lane* lane = nullptr;
  /// Null if that group has never been given it.
  const Taken* taken = nullptr;
  std::optional<record::Delayed> delayed;
};

/// A walk through a queue's messages, one at a time, that changes nothing: not even a lane's
/// read-ahead. It holds no pointer into the host, so it may go on in any later turn.
class Scan {
 public:
  enum class Step : std::uint8_t {
    Found,
    /// It passed over something. Call again.
    Passed,
    /// Call again when the host has made progress.
    Loading,
    End,
  };

  Scan(ScanSpec spec, ScanCursor cursor) : spec_(std::move(spec)), cursor_(cursor) {}

  [[nodiscard]] const ScanSpec& spec() const { return spec_; }
  [[nodiscard]] const ScanCursor& cursor() const { return cursor_; }
  /// About how many messages it comes to from its beginning.
  [[nodiscard]] std::uint64_t size(const Queue& queue) const;

  Step next(const Context& context, Publisher& publisher, Queue& queue, Sight& sight);
  /// The message that was just found will be found again.
  void step_back() { --cursor_.offset; }

 private:
  [[nodiscard]] bool wants(MessageState state) const {
    return spec_.states[static_cast<std::size_t>(state)];
  }
  /// The groups whose view it takes.
  void find_views(const Queue& queue);
  /// Sets the state, the lane and `taken` of the message at `sight.place`.
  void classify(Sight& sight) const;
  [[nodiscard]] Offset first_from(Partition& partition, Offset from) const;
  Step next_in(const Context& context, Partition& partition, Sight& sight);
  Step next_delayed(const Context& context, Publisher& publisher, const Queue& queue, Sight& sight);
  [[nodiscard]] bool may_want(const Context& context, const Queue& queue,
                              const record::Delayed& delayed) const;
  /// Fills in the message, or else starts to read those that `upcoming` shows to its argument.
  template <typename Upcoming>
  Step load(const Context& context, const Entry& entry, Sight& sight, Upcoming upcoming);

  ScanSpec spec_;
  ScanCursor cursor_;
  /// Valid during `next`, and until the topology changes.
  std::vector<Group*> views_;
  std::uint64_t views_version_ = 0;
  /// Shared with the read that is under way.
  std::shared_ptr<bool> is_loading_ = std::make_shared<bool>();
};

}  // namespace koine
