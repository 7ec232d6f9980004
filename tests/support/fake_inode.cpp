#include "support/fake_inode.h"

#include <algorithm>

namespace koine::test {
namespace {

constexpr std::size_t sector_size = 512;

}  // namespace

Io<std::size_t> FakeInode::read(std::uint64_t offset, std::span<char> into, bool direct) const {
  if (offset >= size()) return std::size_t{0};
  const std::uint64_t end = std::min(offset + into.size(), size());
  const auto bad = unreadable_.lower_bound(block_floor(offset));
  if (bad != unreadable_.end() && *bad < end) return std::make_error_code(std::errc::io_error);
  visible_.copy(into.data(), end - offset, offset);
  for (const std::uint64_t block : only_in_cache_) {
    if (!direct || block < offset || block >= end) continue;
    durable_.copy(into.data() + (block - offset), std::min(block_size, end - block), block);
  }
  return end - offset;
}

void FakeInode::write(std::uint64_t offset, ByteView bytes, bool direct) {
  const std::uint64_t end = offset + bytes.size();
  if (end > size()) resize(end);
  bytes.copy(visible_.data() + offset, bytes.size());
  for (std::uint64_t block = block_floor(offset); block < end; block += block_size) {
    unsynced_[block] = direct;
    only_in_cache_.erase(block);
    unreadable_.erase(block);
  }
}

void FakeInode::resize(std::size_t size) {
  visible_.resize(size);
  unsynced_.erase(unsynced_.lower_bound(size), unsynced_.end());
  only_in_cache_.erase(only_in_cache_.lower_bound(size), only_in_cache_.end());
  if (size < durable_.size()) durable_.resize(size);
}

void FakeInode::sync() {
  durable_.resize(size());
  for (const auto& [block, direct] : std::exchange(unsynced_, {})) persist(block, block_size);
}

void FakeInode::fail_sync(Random& random) {
  durable_.resize(size());
  const bool loses_all = random.one_in(2);
  for (const auto& [block, direct] : std::exchange(unsynced_, {})) {
    if (!loses_all && random.one_in(2)) {
      persist(block, block_size);
    } else if (direct) {
      durable_.copy(visible_.data() + block, block_size, block);
    } else {
      only_in_cache_.insert(block);
    }
  }
}

void FakeInode::cut_power(Unsynced fate, Random& random) {
  const bool scrambles = fate == Unsynced::Scrambled;
  if (fate == Unsynced::Kept || (scrambles && random.one_in(2))) durable_.resize(size());
  for (const auto& [block, direct] : std::exchange(unsynced_, {})) {
    if (block >= durable_.size() || fate == Unsynced::Dropped) continue;
    if (!scrambles || random.one_in(2)) {
      persist(block, block_size);
    } else if (random.one_in(3)) {
      random.bytes(block_size).copy(durable_.data() + block, durable_.size() - block);
    } else if (random.one_in(2)) {
      for (std::uint64_t sector = block; sector < block + block_size; sector += sector_size) {
        if (random.one_in(2)) persist(sector, sector_size);
      }
    }
  }
  only_in_cache_.clear();
  visible_ = durable_;
}

void FakeInode::flip_bit(std::uint64_t offset, unsigned bit) {
  for (std::string* bytes : {&visible_, &durable_}) {
    if (offset >= bytes->size()) continue;
    (*bytes)[offset] = static_cast<char>((*bytes)[offset] ^ (1 << bit));
  }
}

void FakeInode::persist(std::uint64_t offset, std::size_t size) {
  if (offset >= durable_.size()) return;
  visible_.copy(durable_.data() + offset, std::min(size, durable_.size() - offset), offset);
}

}  // namespace koine::test
