#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "journal/journal.h"

namespace koine {

/// The payloads of the newest batches, in a ring of fixed size.
class TailCache {
 public:
  explicit TailCache(std::size_t size);

  /// Requires: `position` lies past everything added before.
  void add(Position position, ByteView payloads);
  /// Valid until the next `add`.
  [[nodiscard]] std::optional<ByteView> find(Extent extent);

 private:
  struct Chunk {
    Position position = 0;
    std::size_t size = 0;
    std::size_t offset = 0;

    [[nodiscard]] bool covers(Extent extent) const {
      return extent.position >= position && extent.end() <= position + size;
    }
  };

  static constexpr std::size_t chunks_max = 16'384;

  std::size_t size_;
  /// Left untouched, so that it takes no memory until it is used.
  std::unique_ptr<char[]> ring_;
  std::size_t next_offset_ = 0;
  std::deque<Chunk> chunks_;
  Chunk recent_;
};

}  // namespace koine
