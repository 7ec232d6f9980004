#pragma once

#include <bitset>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/types.h"

namespace koine {

/// Where one message is stored.
struct Entry {
  Position position = 0;
  std::uint32_t size = 0;
  std::uint32_t body_size = 0;

  [[nodiscard]] Extent extent() const { return {position, size}; }
  bool operator==(const Entry&) const = default;
};

/// The entries of a run of consecutive offsets. A page in use is an array; any other is packed,
/// as differences, where a run of like messages takes a few bytes in all.
class IndexPage {
 public:
  static constexpr std::size_t capacity = 256;
  using Slots = std::bitset<capacity>;
  using Packed = std::shared_ptr<const std::string>;

  IndexPage() = default;
  /// Fails if the bytes are not what `packed()` gives, or if a live slot has no entry.
  static std::optional<IndexPage> restore(const Slots& live, ByteView packed);

  [[nodiscard]] const Slots& live() const { return live_; }
  [[nodiscard]] bool is_open() const { return open_; }
  /// Whether any live entry may touch the positions from `first` up to `end`.
  [[nodiscard]] bool may_touch(Position first, Position end) const {
    return lowest_ < end && highest_ > first;
  }

  /// Unpacks into `storage`, whose memory it takes over.
  void open(std::vector<Entry> storage);
  /// Packs, and gives back the array's memory.
  std::vector<Entry> close();
  /// Gives back the array's memory without packing, and leaves the page empty.
  std::vector<Entry> discard();
  /// These bytes never change, so a checkpoint can share them.
  const Packed& packed();

  /// Requires: open.
  [[nodiscard]] const Entry& at(std::size_t slot) const { return entries_[slot]; }
  /// Requires: open.
  void set(std::size_t slot, const Entry& entry);
  void kill(std::size_t slot) { live_.reset(slot); }

  /// Calls `visit(slot, entry)` for each live entry. Does not open the page.
  template <typename Visit>
  void for_each_live(Visit visit) const {
    std::vector<Entry> unpacked;
    if (!open_ && packed_) unpack(*packed_, unpacked);
    const std::vector<Entry>& entries = open_ ? entries_ : unpacked;
    for (std::size_t slot = 0; slot < entries.size(); ++slot) {
      if (live_[slot]) visit(slot, entries[slot]);
    }
  }

 private:
  static bool unpack(ByteView packed, std::vector<Entry>& entries);
  void include(const Entry& entry);

  Slots live_;
  std::vector<Entry> entries_;
  /// Null while it would differ from `entries_`.
  Packed packed_;
  Position lowest_ = UINT64_MAX;
  Position highest_ = 0;
  bool open_ = false;
};

}  // namespace koine
