#pragma once

#include <span>
#include <string>
#include <vector>

#include "access/host_handle.h"
#include "core/browser.h"

namespace koine {

/// What a door can do with one group besides consuming from it. The group is looked up at each
/// call, and needs the right to read its queue unless the call says otherwise.
class GroupHandle {
 public:
  /// `group` is empty for the work group. Requires: the names outlive this.
  GroupHandle(HostHandle& handle, std::string_view queue, std::string_view group)
      : handle_(handle), queue_(queue), group_(group) {}

  /// The durable named groups of the queue.
  Answer<std::vector<std::string>> siblings();
  /// Fails as subscribing would if it is not there.
  Answer<std::size_t> consumer_count();
  /// See `Group::filters`.
  Answer<std::vector<Filter>> filters();
  // These two need the right to configure the queue too.
  Answer<void> set_filters(std::span<const Filter> filters);
  Answer<void> set_rules(const GroupRules& rules);
  /// Like `HostHandle::set_note`, for what any consumer may keep.
  Answer<void> set_note(std::string_view name, std::optional<std::string_view> value);

  /// See `koine::browse`. The partition may be `Place::delayed`, and the group then need not exist.
  Answer<bool> browse(const BrowseSpec& spec, Place& from, const SightingVisitor& visit);
  /// See `Dispatcher::pull_deferred`.
  Answer<bool> pull_deferred(Place place, const TakeSpec& spec, Sink& sink);
  /// For a token that came from a client: whether it names a live lease of this group.
  Answer<bool> has_lease(const LeaseToken& lease);

  // By offset. A partition that the queue does not have is passed over. The first two hold nothing:
  // see `HostHandle::settle`.
  /// See `Leases::accept_run`.
  Answer<void> accept(std::uint32_t partition, Run run);
  /// See `Leases::rewind`. Requires: the group has a name.
  Answer<void> rewind(std::uint32_t partition, Offset from);
  /// Tells operators that a client which settles by offset is at work, or that the last has gone.
  void mark_visited(bool is_leaving);

  struct Standing {
    bool is_durable = false;
    /// See `Group::expiry`.
    std::optional<WallTime> expiry;
    /// See `Lane::floor`.
    Offset floor = 0;
    std::uint64_t ready_count = 0;
    std::uint64_t leased_count = 0;
  };
  /// Of one partition, or with none only of the group itself.
  Answer<Standing> standing(std::optional<std::uint32_t> partition = std::nullopt);
  /// Requires: the group has a name.
  Answer<void> set_expiry(std::optional<WallTime> expiry);

 private:
  template <typename Change>
  Answer<void> change_lane(std::uint32_t partition, Change change);
  Answer<Group*> open() { return handle_.open_group(queue_, group_); }
  Answer<Group*> open_to_configure();
  Answer<Queue*> open_queue();

  HostHandle& handle_;
  std::string_view queue_;
  std::string_view group_;
};

}  // namespace koine
