#pragma once

#include <algorithm>

#include "admin/rabbitmq/requests.h"
#include "core/state.h"

// Passes over many things, in slices. Each waits until it is finished, and goes on from its cursor
// whatever has come or gone meanwhile.
namespace koine::admin::rabbitmq {

/// Where a pass stands in one host.
struct Cursor {
  Id queue = 0;
  Id exchange = 0;
  ClientId party = 0;
  std::shared_ptr<const HostPolicies> policies;
  std::size_t policy = 0;
  // Within one queue or exchange.
  ConsumerId consumer = 0;
  std::optional<Destination::Bindings::key_type> last_binding;
};

/// A pass over hosts, or anything else that has names.
class Tour {
 public:
  /// `list()` gives the names, once. `see(name, cursor)` is called until it succeeds.
  template <typename List, typename See>
  Handled<> go_on(const Call& call, List list, See see) {
    if (!names_) {
      Handled<std::vector<std::string>> names = list();
      KOINE_TRY(names);
      names_ = std::move(*names);
    }
    while (index_ < names_->size()) {
      KOINE_TRY(see((*names_)[index_], cursor_));
      ++index_;
      cursor_ = {};
      if (call.is_slice_over()) return call.pause();
    }
    return {};
  }

  /// `see(host, visit, cursor)` for `hosts_to_visit`.
  template <typename See>
  Handled<> visit_hosts(Call& call, See see) {
    return go_on(
        call, [&] { return hosts_to_visit(call); },
        [&](const std::string& host, Cursor& cursor) -> Handled<> {
          // One that has been deleted since is left out.
          const Handled<Visit*> visit = call.visit(host);
          if (!visit) return {};
          OperatorHandle handle = (*visit)->operate();
          return see(host, handle, cursor);
        });
  }

  /// `see(name, user)` for all users.
  template <typename See>
  Handled<> see_users(const Call& call, See see) {
    const Catalog& catalog = catalog_of(call);
    const auto list = [&catalog]() -> Handled<std::vector<std::string>> {
      std::vector<std::string> names;
      names.reserve(catalog.users().by_name.size());
      for (const auto& [name, user] : catalog.users().by_name) names.push_back(name);
      return names;
    };
    return go_on(call, list, [&](const std::string& name, Cursor&) {
      if (const User* user = catalog.find_user(name)) see(name, *user);
      return Handled<>();
    });
  }

 private:
  std::optional<std::vector<std::string>> names_;
  std::size_t index_ = 0;
  Cursor cursor_;
};

/// `see` is called for an item until it succeeds.
template <typename Map, typename See>
Handled<> sweep(const Call& call, const Map& items, std::uint64_t& next, See see) {
  for (auto item = items.lower_bound(next); item != items.end(); ++item) {
    KOINE_TRY(see(*item->second));
    next = item->first + 1;
    if (call.is_slice_over()) return call.pause();
  }
  next = UINT64_MAX;
  return {};
}

template <typename See>
Handled<> sweep_bindings_to(const Call& call, const Destination& destination, Cursor& cursor,
                            See see) {
  const Destination::Bindings& all = destination.bindings;
  auto item = cursor.last_binding ? all.upper_bound(*cursor.last_binding) : all.begin();
  while (item != all.end()) {
    const auto& [key, binding] = *item++;
    see(binding);
    if (item == all.end() || item->first == key || !call.is_slice_over()) continue;
    cursor.last_binding = key;
    return call.pause();
  }
  cursor.last_binding.reset();
  return {};
}

template <typename See>
Handled<> sweep_policies(const Call& call, const std::string& host, Cursor& cursor, See see) {
  if (cursor.policy == 0) cursor.policies = catalog_of(call).policies_in(host);
  while (cursor.policies && cursor.policy < cursor.policies->all().size()) {
    see(cursor.policies->all()[cursor.policy++]);
    if (call.is_slice_over()) return call.pause();
  }
  return {};
}

/// Those of all its groups.
template <typename See>
Handled<> sweep_consumers(const Call& call, const Queue& queue, Cursor& cursor, See see) {
  std::vector<const Consumer*> left;
  for (const auto& group : queue.groups) {
    for (const Consumer& consumer : group->consumers) {
      if (consumer.id >= cursor.consumer) left.push_back(&consumer);
    }
  }
  std::ranges::sort(left, {}, &Consumer::id);
  // Finding the place again may take a whole slice.
  constexpr std::size_t seen_min = 100;
  for (std::size_t index = 0; index < left.size(); ++index) {
    cursor.consumer = left[index]->id;
    if (index >= seen_min && call.is_slice_over()) return call.pause();
    see(*left[index]);
  }
  cursor.consumer = 0;
  return {};
}

}  // namespace koine::admin::rabbitmq
