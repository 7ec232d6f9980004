#include "access/ledger.h"

#include <algorithm>

namespace koine {
namespace {

bool is_removed(const Ledger::Item& item) { return item.lease.lane == 0; }

}  // namespace

bool Ledger::contains(std::uint64_t number) const { return index_of(number) < items_.size(); }

bool Ledger::settle(std::uint64_t number, bool cumulative, Settlement settlement) {
  const std::size_t index = index_of(number);
  if (index == items_.size()) return false;
  // A stale lease is one whose queue has gone, which is no fault of the client's.
  remove(cumulative ? front_ : index, index + 1,
         [&](const Item& item) { std::ignore = handle_.settle(item.lease, settlement); });
  return true;
}

void Ledger::settle_all(Settlement settlement) {
  remove(front_, items_.size(),
         [&](const Item& item) { std::ignore = handle_.settle(item.lease, settlement); });
}

bool Ledger::take(std::uint64_t number, bool cumulative, std::vector<Item>& taken) {
  const std::size_t index = index_of(number);
  if (index == items_.size()) return false;
  remove(cumulative ? front_ : index, index + 1, [&](const Item& item) { taken.push_back(item); });
  return true;
}

void Ledger::take_all(std::vector<Item>& taken) {
  remove(front_, items_.size(), [&](const Item& item) { taken.push_back(item); });
}

void Ledger::restore(const std::vector<Item>& taken) {
  const auto sorted_size = static_cast<std::ptrdiff_t>(items_.size());
  for (const Item& item : taken) {
    // Usually its removed entry is still in place, which spares sorting.
    const auto end = items_.begin() + sorted_size;
    const auto place =
        std::ranges::lower_bound(items_.begin(), end, item.number, {}, &Item::number);
    if (place != end && place->number == item.number) {
      *place = item;
      front_ = std::min<std::size_t>(front_, place - items_.begin());
    } else {
      items_.push_back(item);
    }
  }
  if (const auto added = items_.begin() + sorted_size; added != items_.end()) {
    std::ranges::sort(added, items_.end(), {}, &Item::number);
    std::ranges::inplace_merge(items_, added, {}, &Item::number);
    front_ = 0;
  }
  size_ += taken.size();
  pulled_count_ += std::ranges::count(taken, true, &Item::pulled);
  for (const Item& item : taken) bytes_ += item.body_size;
}

std::size_t Ledger::index_of(std::uint64_t number) const {
  auto item = items_.begin() + static_cast<std::ptrdiff_t>(front_);
  if (item != items_.end() && item->number != number) {
    item = std::ranges::lower_bound(item, items_.end(), number, {}, &Item::number);
  }
  if (item == items_.end() || item->number != number || is_removed(*item)) return items_.size();
  return item - items_.begin();
}

template <typename Visit>
void Ledger::remove(std::size_t first, std::size_t end, Visit visit) {
  for (std::size_t index = first; index < end; ++index) {
    Item& item = items_[index];
    if (is_removed(item)) continue;
    visit(item);
    item.lease.lane = 0;
    --size_;
    if (item.pulled) --pulled_count_;
    bytes_ -= item.body_size;
  }
  while (front_ < items_.size() && is_removed(items_[front_])) ++front_;
  // Memory follows what is held, even while one old lease is never settled.
  if (2 * size_ < items_.size()) {
    std::erase_if(items_, is_removed);
    front_ = 0;
  }
}

}  // namespace koine
