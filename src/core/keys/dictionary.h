#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/bytes.h"
#include "base/string_map.h"

namespace koine::keys {

/// Values by name, in the order in which they were added. A walk can be resumed from a number,
/// however much has changed meanwhile. Items never move.
template <typename T>
class Dictionary {
 public:
  struct Item {
    std::string name;
    [[no_unique_address]] T value{};
    std::uint64_t serial = 0;
  };

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Null if there is none.
  [[nodiscard]] const Item* find(ByteView name) const { return locate(name); }
  [[nodiscard]] Item* find(ByteView name) { return locate(name); }

  /// Requires: the name is new.
  Item& add(ByteView name) { return add_at(++last_serial_, name); }

  /// Takes the place in the order of an item that was erased. Requires: the name is new.
  Item& add_at(std::uint64_t serial, ByteView name) {
    const bool is_last = slots_.empty() || slots_.back().serial < serial;
    auto slot = is_last ? slots_.end() : slots_.begin() + std::ptrdiff_t(place_of(serial));
    if (is_last || slot->serial != serial) slot = slots_.insert(slot, {serial, nullptr});
    slot->item = std::make_unique<Item>(Item{std::string(name), {}, serial});
    ++size_;
    Item& item = *slot->item;
    if (index_) {
      index_->emplace(item.name, &item);
    } else if (size_ > unindexed_size_max) {
      rebuild_index();
    }
    return item;
  }

  void erase(const Item& item) {
    if (index_) index_->erase(item.name);
    slots_[place_of(item.serial)].item.reset();
    if (2 * --size_ >= slots_.size()) return;
    std::erase_if(slots_, [](const Slot& slot) { return !slot.item; });
    if (slots_.capacity() <= 4 * (size_ + unindexed_size_max)) return;
    slots_.shrink_to_fit();
    rebuild_index();
  }

  template <typename Visit>
  void for_each(Visit visit) const {
    for (const Slot& slot : slots_) {
      if (slot.item) visit(std::as_const(*slot.item));
    }
  }

  /// Shows up to `count` items. Start with cursor 0. Gives the next cursor, or 0 at the end. It
  /// works back from the newest, so that it ends even if items keep coming.
  template <typename Visit>
  std::uint64_t scan(std::uint64_t cursor, std::size_t count, Visit visit) const {
    const std::size_t end = cursor == 0 ? slots_.size() : place_of(cursor);
    const std::size_t first = end - std::min(end, std::max<std::size_t>(count, 1));
    for (std::size_t place = first; place < end; ++place) {
      if (slots_[place].item) visit(std::as_const(*slots_[place].item));
    }
    return first == 0 ? 0 : slots_[first].serial;
  }

  /// Any item, each as likely as another. `random` gives numbers. Requires: there is one.
  template <typename Random>
  [[nodiscard]] const Item& pick(Random& random) const {
    while (true) {
      if (const Slot& slot = slots_[random() % slots_.size()]; slot.item) return *slot.item;
    }
  }

 private:
  static constexpr std::size_t unindexed_size_max = 16;

  struct Slot {
    std::uint64_t serial = 0;
    /// Null once it is erased. At most half are.
    std::unique_ptr<Item> item;
  };
  using Index = boost::unordered_flat_map<ByteView, Item*, StringHash>;

  [[nodiscard]] Item* locate(ByteView name) const {
    if (index_) {
      const auto found = index_->find(name);
      return found == index_->end() ? nullptr : found->second;
    }
    for (const Slot& slot : slots_) {
      if (slot.item && slot.item->name == name) return slot.item.get();
    }
    return nullptr;
  }

  [[nodiscard]] std::size_t place_of(std::uint64_t serial) const {
    return std::ranges::lower_bound(slots_, serial, {}, &Slot::serial) - slots_.begin();
  }

  void rebuild_index() {
    index_ = size_ > unindexed_size_max ? std::make_unique<Index>(size_) : nullptr;
    for (const Slot& slot : slots_) {
      if (index_ && slot.item) index_->emplace(slot.item->name, slot.item.get());
    }
  }

  std::vector<Slot> slots_;
  std::unique_ptr<Index> index_;
  std::size_t size_ = 0;
  std::uint64_t last_serial_ = 0;
};

}  // namespace koine::keys
