#pragma once

#include <map>
#include <set>
#include <string>

#include "journal/file/disk.h"
#include "support/random.h"

namespace koine::test {

/// What a power cut does to all that was not synced.
enum class Unsynced : std::uint8_t {
  Dropped,
  Kept,
  /// Each block is kept, dropped, torn between sectors or garbage. Each name is kept or dropped.
  Scrambled,
};

/// The bytes of one file of a `FakeDisk`: as a process sees them, and as they would survive.
class FakeInode {
 public:
  [[nodiscard]] std::size_t size() const { return visible_.size(); }
  [[nodiscard]] const std::string& visible() const { return visible_; }
  [[nodiscard]] const std::string& durable() const { return durable_; }

  /// Fails at a block that is unreadable.
  Io<std::size_t> read(std::uint64_t offset, std::span<char> into, bool direct) const;
  void write(std::uint64_t offset, ByteView bytes, bool direct);
  void resize(std::size_t size);

  void sync();
  /// As on Linux: the page cache goes on showing what it could not write, and never tries again.
  void fail_sync(Random& random);
  void cut_power(Unsynced fate, Random& random);

  void flip_bit(std::uint64_t offset, unsigned bit);
  /// Until the block is written again.
  void make_unreadable(std::uint64_t offset) { unreadable_.insert(block_floor(offset)); }

 private:
  void persist(std::uint64_t offset, std::size_t size);

  std::string visible_;
  std::string durable_;
  /// Blocks, by offset, and whether each was written past the page cache.
  std::map<std::uint64_t, bool> unsynced_;
  std::set<std::uint64_t> only_in_cache_;
  std::set<std::uint64_t> unreadable_;
};

}  // namespace koine::test
