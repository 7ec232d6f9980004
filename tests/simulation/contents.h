#pragma once

#include <compare>
#include <map>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "core/state.h"
#include "simulation/keyed.h"

namespace koine::test {

using MessageId = std::uint64_t;

/// One group's copy of one message.
struct Place {
  Id lane = 0;
  Offset offset = 0;

  auto operator<=>(const Place&) const = default;
};

/// What a host holds, in the plainest form. The ids are the host's own, and so tell a queue or a
/// group from an earlier one of the same name.
struct Contents {
  struct Group {
    /// One for each partition.
    std::vector<Id> lanes;
    std::optional<WallTime> expiry;

    [[nodiscard]] static Group of(const koine::Group& group);
    [[nodiscard]] std::uint32_t partition_of(Id lane) const;
    bool operator==(const Group&) const = default;
  };

  struct Queue {
    Id id = 0;
    bool is_kept = true;
    bool is_keyed = false;
    /// The next offset of each partition.
    std::vector<Offset> ends;
    /// The keeper is among them.
    std::map<std::string, Group> groups;
    Notes notes;
    /// Of messages that are delayed beyond the end of the run.
    std::set<Offset> tickets;
    std::optional<Keeping> keeping;
    bool is_worked = false;

    bool operator==(const Queue&) const = default;
  };

  struct Binding {
    std::string queue;
    std::string exchange;
    std::string key;

    auto operator<=>(const Binding&) const = default;
  };

  /// The message that a queue took under an identity, and until when it drops repeats.
  struct FirstCopy {
    MessageId id = 0;
    WallTime until;
  };

  /// Does not know which message is which, and leaves every `MessageId` at 0.
  static Contents of(State& state, WallTime now);

  /// Empty if they agree in all but which message is which.
  [[nodiscard]] std::string difference_from(const Contents& expected) const;
  [[nodiscard]] bool agrees_with(const Contents& other) const;

  [[nodiscard]] Table amendment_of(Place place) const;
  /// Requires: they hold the same copies.
  [[nodiscard]] bool has_same_remarks(const Contents& other) const;

  /// The copies that a group holds.
  [[nodiscard]] std::vector<Place> places(const Group& group) const;
  /// The messages that any group holds.
  [[nodiscard]] std::map<Offset, MessageId> retained(const Queue& queue,
                                                     std::uint32_t partition) const;
  void remove_group(const std::string& queue, const std::string& group);
  void remove_queue(const std::string& queue);

  std::map<std::string, Queue> queues;
  std::set<Binding> bindings;
  /// Not yet settled.
  std::map<Place, MessageId> held;
  // These count only for copies that are held.
  std::set<Place> deferred;
  std::map<Place, Table> amended;
  /// By queue and identity. They are not compared, but show in the answers to later sends.
  std::map<std::pair<Id, char>, FirstCopy> first_copies;
  Keyed keyed;
  /// When a host was looked at. What had expired by then is not compared.
  WallTime seen_at;
};

}  // namespace koine::test
