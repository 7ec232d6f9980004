#pragma once

#include "access/host_handle.h"
#include "core/finding.h"
#include "core/redrives.h"
#include "core/scan.h"
#include "core/story.h"

namespace koine {

/// What an operator can see and do in a host, under the rights of a handle's user. Looking changes
/// nothing: it does not count as a use of a queue, and reaches another client's exclusive one.
class OperatorHandle {
 public:
  explicit OperatorHandle(HostHandle& handle) : handle_(handle) {}

  /// Show nothing of a queue or an exchange unless `may_see` allows its name.
  [[nodiscard]] const State& state() const;
  /// Whether the user has any right on that name.
  [[nodiscard]] bool may_see(std::string_view name);
  /// Whether clients know the queue by its name, and the user may see it.
  [[nodiscard]] bool may_see(const Queue& queue);
  [[nodiscard]] bool may_write(std::string_view queue);
  [[nodiscard]] const Meter& meter() const;
  [[nodiscard]] const Parties& parties() const;
  [[nodiscard]] const Codecs& codecs() const;
  [[nodiscard]] const Now& now() const;
  [[nodiscard]] bool is_disk_full() const;
  struct DiskUse {
    std::uint64_t commit_count = 0;
    std::uint64_t committed_size = 0;
    std::uint64_t damaged_count = 0;
  };
  /// Since the start.
  [[nodiscard]] DiskUse disk_use() const;
  /// When the oldest event that is remembered happened.
  [[nodiscard]] std::optional<WallTime> history_start() const;
  /// See `Story::go_on`. Show only the events of queues that the user may read.
  bool go_on(Story& story) const;

  /// Needs any right on it.
  Answer<const Queue*> find_queue(std::string_view name);

  // The rest need the right to read the queue.

  /// Fails if the queue or the scan's group is not there.
  Answer<Queue*> open(std::string_view name,
                      const std::optional<std::string>& group = std::nullopt);
  Answer<std::vector<Finding>> diagnose(std::string_view name, bool may_wait);
  /// Gives the number that the group had, or with none that the longest of all groups had.
  Answer<std::uint64_t> purge(std::string_view name, const std::optional<std::string>& group,
                              bool with_delayed);

  // Requires of these: the queue came from `open` in this turn, and the sight from `next`.

  Scan::Step next(Scan& scan, Queue& queue, Sight& sight);
  /// A message that waits at an exchange is on its way to other queues too, so that takes the right
  /// to configure it.
  Answer<void> check_removal(const Sight& sight);
  /// From the group, or with none from all. False if none holds it.
  bool remove(Queue& queue, const std::optional<std::string>& group, const Sight& sight);
  /// Lets a list go, in a later turn, if it has been emptied. `purge` and `remove` do so
  /// themselves.
  void tidy(Queue& queue);
  /// See `Redrives::find_home`. The user needs the right to write there.
  Result<Homecoming> find_home(const Queue& queue, const RawMessage& message, const Trail& trail,
                               const std::optional<std::string>& chosen);
  /// Whether a copy of that size may be stored now.
  Answer<void> admit(std::size_t size) { return handle_.admit(size); }
  /// See `Redrives::move`. Requires: the message is ready.
  Result<void> redrive(const Sight& sight, const StoredMessage& message, const Homecoming& home,
                       const Table& headers);

 private:
  HostHandle& handle_;
};

}  // namespace koine
