#pragma once

#include <algorithm>
#include <functional>

#include "access/host_handle.h"
#include "base/utf8.h"
#include "doors/kafka/membership.h"

namespace koine::kafka {

/// The consumer groups of every host that have had members lately. Each that it gives has been
/// brought up to the handle's time.
class Coordinator {
 public:
  /// An empty group is forgotten after this long. Its commits are not kept here.
  static constexpr Duration empty_time_max = std::chrono::minutes(10);

  /// Null if there is none.
  [[nodiscard]] Membership* find(const HostHandle& handle, std::string_view group);
  /// Null if the groups have used up their memory.
  [[nodiscard]] Membership* ensure(const HostHandle& handle, std::string_view group);
  void forget(const HostHandle& handle, std::string_view group);
  void forget_host(const std::string& host) { by_host_.erase(host); }
  void for_each(const HostHandle& handle,
                const std::function<void(std::string_view, const Membership&)>& visit);

 private:
  struct OfHost {
    std::size_t total_size = 0;
    std::map<std::string, Membership, std::less<>> groups;
  };

  /// Nobody else looks at a group whose members have all been killed.
  void sweep(Instant now);

  std::map<std::string, OfHost, std::less<>> by_host_;
  Instant next_sweep_;
};

/// Groups have no rights of their own. See `Membership::topics`.
[[nodiscard]] inline bool has_say_in(HostHandle& handle, const Membership& group) {
  return std::ranges::all_of(group.topics(),
                             [&](const std::string& topic) { return handle.may_read(topic); });
}

/// Its name is that of a group of the core, in each topic that it reads.
[[nodiscard]] inline bool is_group_name(std::string_view name) {
  return !name.empty() && name.size() <= name_size_max && name != keeper_name && is_utf8(name);
}

}  // namespace koine::kafka
