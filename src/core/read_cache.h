#pragma once

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <vector>

#include "journal/journal.h"

namespace koine {

/// Stored messages that were read back from the journal. The oldest read is dropped first.
/// It exceeds its size only to hold a single read that is larger, or those that have just arrived
/// or gone.
class ReadCache {
 public:
  ReadCache(Journal& journal, std::size_t size) : journal_(journal), size_max_(size) {}

  /// Unverified bytes, valid until the next load or turn.
  [[nodiscard]] std::optional<ByteView> find(Extent extent);

  /// Whether a read of one unbroken stretch, which has this in it, is under way.
  [[nodiscard]] bool is_loading(Extent extent) const;

  /// False while as much is being read as the cache can take.
  [[nodiscard]] bool can_load() const { return loading_size_ < size_max_ / 2; }

  /// Reads `extents`, which may be in any order. `done` gets the failure, if there was one.
  /// Requires: `can_load()`.
  void load(std::vector<Extent> extents, std::function<void(const std::optional<Failure>&)> done);
  /// Blocks. Gives the failure, if there was one.
  std::optional<Failure> load_now(std::vector<Extent> extents);

  /// Call it once a turn. A read is kept for a whole turn after it arrives: otherwise two readers
  /// of large messages could each push out what the other has waited for, for ever.
  void begin_turn();

 private:
  struct Piece {
    Extent extent;
    const char* bytes = nullptr;

    [[nodiscard]] bool covers(Extent wanted) const {
      return wanted.position >= extent.position && wanted.end() <= extent.end();
    }
  };

  void add(const Read& read);
  /// Gives a read that nearly fills whole huge pages those to read into.
  void lend_room(Read& read);
  void shrink(std::size_t kept_count);
  void drop_oldest();

  Journal& journal_;
  const std::size_t size_max_;
  std::size_t loading_size_ = 0;
  std::size_t loaded_size_ = 0;
  std::list<Read> loading_;
  std::list<Read> loaded_;
  /// How many reads arrived in this turn, and in the last.
  std::size_t arrivals_ = 0;
  std::size_t earlier_arrivals_ = 0;
  std::map<Position, Piece> pieces_;
  Piece recent_;
  /// The huge pages of the read that was dropped last, for a load in the same turn.
  Buffer spare_;
};

}  // namespace koine
