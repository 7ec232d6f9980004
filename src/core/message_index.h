#pragma once

#include <map>
#include <vector>

#include "core/index_page.h"
#include "core/offset_set.h"
#include "core/quota.h"
#include "core/segment_use.h"

namespace koine {

/// Where each retained message of one partition is stored. Keeps `SegmentUse` true.
class MessageIndex {
 public:
  explicit MessageIndex(SegmentUse& use) : use_(&use) {}

  /// The offset that the next message will take.
  [[nodiscard]] Offset end() const { return end_; }
  /// The lowest retained offset, or `end()`.
  [[nodiscard]] Offset first() const { return first_from(0); }
  /// The same, of the offsets that are `from` or higher.
  [[nodiscard]] Offset first_from(Offset from) const;
  [[nodiscard]] OffsetSet retained() const;

  /// Counts what is retained against `quota`, from now on. Requires: `quota` outlives its use.
  void charge_to(Quota& quota);
  /// The size of the bodies that are retained. The first call counts them, and from then on every
  /// change pays for keeping the count.
  [[nodiscard]] std::uint64_t body_bytes();
  /// The lowest offset from which on the bodies have at most that size.
  [[nodiscard]] Offset first_within(std::uint64_t size);

  /// Requires: `offset >= end()`.
  void append(Offset offset, const Entry& entry);
  /// Null if the message is not retained. Valid until the next call.
  const Entry* find(Offset offset);
  /// Requires: the message is retained.
  void move(Offset offset, Position position);
  /// Offsets that are not retained are skipped.
  void erase(Run run);

  /// Calls `visit(offset, entry)` for each message in the pages for which `wanted(page)` holds.
  template <typename Wanted, typename Visit>
  void for_each(Wanted wanted, Visit visit) const {
    for (const auto& [number, page] : pages_) {
      if (!wanted(page)) continue;
      const Offset first = number * IndexPage::capacity;
      page.for_each_live([&](std::size_t slot, const Entry& entry) { visit(first + slot, entry); });
    }
  }

  /// Packs every page, and calls `visit(number, page)` for each that has a message.
  template <typename Visit>
  void pack_each(Visit visit) {
    close_all();
    for (auto& [number, page] : pages_) visit(number, page);
  }

  /// Requires: `end >= end()`.
  void restore_end(Offset end) { end_ = end; }
  /// Fails if the page is there already or reaches past `end()`.
  [[nodiscard]] bool restore_page(std::uint64_t number, IndexPage page);

 private:
  using Pages = std::map<std::uint64_t, IndexPage>;

  /// Enough for a reader, its unsettled messages and the tail.
  static constexpr std::size_t open_pages_max = 12;

  /// Null if there is no such page.
  IndexPage* open_page(std::uint64_t number);
  void uncount(const Entry& entry);
  void close_all();
  void drop(Pages::iterator page);

  SegmentUse* use_;
  Quota* quota_ = nullptr;
  std::optional<std::uint64_t> body_bytes_;
  Pages pages_;
  /// Oldest first.
  std::vector<Pages::iterator> open_;
  std::uint64_t recent_number_ = 0;
  IndexPage* recent_ = nullptr;
  std::vector<Entry> spare_storage_;
  Offset end_ = 0;
};

}  // namespace koine
