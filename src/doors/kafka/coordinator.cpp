#include "doors/kafka/coordinator.h"

namespace koine::kafka {

Membership* Coordinator::find(const HostHandle& handle, std::string_view group) {
  auto& groups = by_host_[handle.host_name()].groups;
  const auto found = groups.find(group);
  if (found == groups.end()) return nullptr;
  found->second.advance(handle.instant());
  return &found->second;
}

Membership* Coordinator::ensure(const HostHandle& handle, std::string_view group) {
  const Instant now = handle.instant();
  if (now >= next_sweep_) sweep(now);
  if (Membership* found = find(handle, group)) return found;
  OfHost& host = by_host_[handle.host_name()];
  if (host.total_size >= Membership::total_size_max) return nullptr;
  return &host.groups.try_emplace(std::string(group), host.total_size, now).first->second;
}

void Coordinator::forget(const HostHandle& handle, std::string_view group) {
  by_host_[handle.host_name()].groups.erase(std::string(group));
}

void Coordinator::for_each(const HostHandle& handle,
                           const std::function<void(std::string_view, const Membership&)>& visit) {
  if (handle.instant() >= next_sweep_) sweep(handle.instant());
  for (const auto& [name, group] : by_host_[handle.host_name()].groups) visit(name, group);
}

void Coordinator::sweep(Instant now) {
  next_sweep_ = now + std::chrono::seconds(30);
  for (auto& entry : by_host_) {
    auto& groups = entry.second.groups;
    for (auto& [name, group] : groups) group.advance(now);
    std::erase_if(groups, [now](const auto& it) {
      return it.second.members().empty() && now - it.second.changed_at() >= empty_time_max;
    });
  }
}

}  // namespace koine::kafka
