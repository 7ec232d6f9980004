#include "core/message_index.h"

#include <algorithm>

namespace koine {
namespace {

constexpr std::uint64_t page_of(Offset offset) { return offset / IndexPage::capacity; }
constexpr std::size_t slot_of(Offset offset) { return offset % IndexPage::capacity; }

}  // namespace

Offset MessageIndex::first_from(Offset from) const {
  for (auto next = pages_.lower_bound(page_of(from)); next != pages_.end(); ++next) {
    const auto& [number, page] = *next;
    for (std::size_t slot = number == page_of(from) ? slot_of(from) : 0; slot < IndexPage::capacity;
         ++slot) {
      if (page.live()[slot]) return (number * IndexPage::capacity) + slot;
    }
  }
  return end_;
}

OffsetSet MessageIndex::retained() const {
  OffsetSet offsets;
  for (const auto& [number, page] : pages_) {
    const Offset first = number * IndexPage::capacity;
    if (page.live().all()) {
      offsets.insert({first, first + IndexPage::capacity});
      continue;
    }
    for (std::size_t slot = 0; slot < IndexPage::capacity; ++slot) {
      if (page.live()[slot]) offsets.insert(Run::of(first + slot));
    }
  }
  return offsets;
}

void MessageIndex::charge_to(Quota& quota) {
  quota_ = &quota;
  for_each([](const IndexPage&) { return true; },
           [&quota](Offset, const Entry& entry) { quota.add(1, entry.body_size); });
}

std::uint64_t MessageIndex::body_bytes() {
  if (body_bytes_) return *body_bytes_;
  std::uint64_t sum = 0;
  for_each([](const IndexPage&) { return true; },
           [&sum](Offset, const Entry& entry) { sum += entry.body_size; });
  return body_bytes_.emplace(sum);
}

Offset MessageIndex::first_within(std::uint64_t size) {
  Offset offset = first();
  for (std::uint64_t left = body_bytes(); left > size; offset = first_from(offset + 1)) {
    left -= find(offset)->body_size;
  }
  return offset;
}

void MessageIndex::uncount(const Entry& entry) {
  if (quota_ != nullptr) quota_->remove(1, entry.body_size);
  if (body_bytes_) *body_bytes_ -= entry.body_size;
}

void MessageIndex::append(Offset offset, const Entry& entry) {
  KOINE_CHECK(offset >= end_);
  IndexPage* page = open_page(page_of(offset));
  if (page == nullptr) {
    pages_.try_emplace(pages_.end(), page_of(offset));
    page = open_page(page_of(offset));
  }
  page->set(slot_of(offset), entry);
  use_->add(entry.extent());
  if (quota_ != nullptr) quota_->add(1, entry.body_size);
  if (body_bytes_) *body_bytes_ += entry.body_size;
  end_ = offset + 1;
}

const Entry* MessageIndex::find(Offset offset) {
  const IndexPage* page = open_page(page_of(offset));
  return page != nullptr && page->live()[slot_of(offset)] ? &page->at(slot_of(offset)) : nullptr;
}

void MessageIndex::move(Offset offset, Position position) {
  Entry entry = *find(offset);
  use_->remove(entry.extent());
  entry.position = position;
  use_->add(entry.extent());
  recent_->set(slot_of(offset), entry);
}

void MessageIndex::erase(Run run) {
  if (run.size() == 1) {
    const Entry* entry = find(run.first);
    if (entry == nullptr) return;
    use_->remove(entry->extent());
    uncount(*entry);
    recent_->kill(slot_of(run.first));
    // The tail page stays, or a queue that is kept empty would make one for each message.
    if (recent_->live().none() && recent_number_ != page_of(end_))
      drop(pages_.find(recent_number_));
    return;
  }
  for (auto next = pages_.lower_bound(page_of(run.first));
       next != pages_.end() && next->first * IndexPage::capacity < run.end;) {
    const auto page = next++;
    const Run held{page->first * IndexPage::capacity, (page->first + 1) * IndexPage::capacity};
    if (run.first <= held.first && held.end <= run.end) {
      if (quota_ != nullptr || body_bytes_) {
        page->second.for_each_live([this](std::size_t, const Entry& entry) { uncount(entry); });
      }
      use_->retire(std::exchange(page->second, {}));
      drop(page);
      continue;
    }
    const Offset last = std::min(run.end, held.end);
    for (Offset offset = std::max(run.first, held.first); offset < last; ++offset) {
      erase(Run::of(offset));
    }
  }
}

bool MessageIndex::restore_page(std::uint64_t number, IndexPage page) {
  if (number > page_of(end_) || (number == page_of(end_) && (page.live() >> slot_of(end_)).any())) {
    return false;
  }
  const auto [placed, is_new] = pages_.try_emplace(number);
  if (!is_new) return false;
  placed->second = std::move(page);
  placed->second.for_each_live(
      [this](std::size_t, const Entry& entry) { use_->add(entry.extent()); });
  return true;
}

IndexPage* MessageIndex::open_page(std::uint64_t number) {
  if (recent_ != nullptr && recent_number_ == number) return recent_;
  const auto page = pages_.find(number);
  if (page == pages_.end()) return nullptr;
  if (!page->second.is_open()) {
    if (open_.size() == open_pages_max) {
      spare_storage_ = open_.front()->second.close();
      open_.erase(open_.begin());
    }
    page->second.open(std::exchange(spare_storage_, {}));
    open_.push_back(page);
  }
  recent_number_ = number;
  recent_ = &page->second;
  return recent_;
}

void MessageIndex::close_all() {
  for (const Pages::iterator page : std::exchange(open_, {})) {
    page->second.close();
    if (page->second.live().none()) pages_.erase(page);
  }
  spare_storage_ = std::vector<Entry>();
  recent_ = nullptr;
}

void MessageIndex::drop(Pages::iterator page) {
  if (page->second.is_open()) spare_storage_ = page->second.discard();
  std::erase(open_, page);
  if (recent_number_ == page->first) recent_ = nullptr;
  pages_.erase(page);
}

}  // namespace koine
