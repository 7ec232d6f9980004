#pragma once

#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <list>
#include <optional>

#include "wire/bmq/guid.h"

namespace koine::shell {

/// Items in the order in which they were added, also found by their `guid`.
template <typename Item>
class GuidList {
 public:
  /// Does nothing if the GUID is there already.
  void add(Item item) {
    const auto [place, is_new] = places_.try_emplace(item.guid);
    if (is_new) place->second = items_.insert(items_.end(), std::move(item));
  }

  std::optional<Item> take(bmq::Guid guid) {
    const auto place = places_.find(guid);
    if (place == places_.end()) return std::nullopt;
    Item item = std::move(*place->second);
    items_.erase(place->second);
    places_.erase(place);
    return item;
  }

  [[nodiscard]] bool contains(const bmq::Guid& guid) const { return places_.contains(guid); }
  [[nodiscard]] const std::list<Item>& items() const { return items_; }

 private:
  std::list<Item> items_;
  boost::unordered_flat_map<bmq::Guid, typename std::list<Item>::iterator> places_;
};

}  // namespace koine::shell
