#pragma once

#include <cstdint>
#include <memory>

#include "base/buffer.h"
#include "base/result.h"

namespace koine {

enum class Packing : std::uint8_t {
  Zlib,
  /// It may have been flushed instead of ended, so one that is cut short is not noticed.
  FlushedZlib,
  /// Of one member or several.
  Gzip,
  /// Raw, or in the blocks that Java's library writes.
  Snappy,
  Lz4Frame,
  /// It does not know its own size, so one that is too large reads as damaged.
  Lz4Block,
  Zstd,
};

enum class ContentError : std::uint8_t { Damaged, TooLarge };

/// Undoes compression of untrusted bytes. Keeps its memory from one call to the next.
class Decompressor {
 public:
  Decompressor();
  Decompressor(const Decompressor&) = delete;
  Decompressor& operator=(const Decompressor&) = delete;
  ~Decompressor();

  /// The view lasts until the next call. Stops as soon as there is more than `size_max`.
  /// Requires: both sizes are below 2 GiB.
  Result<ByteView, ContentError> expand(Packing packing, ByteView packed, std::size_t size_max);
  /// How many bytes it has ever made, for a caller that bounds its work.
  [[nodiscard]] std::uint64_t total_size() const { return total_size_; }
  /// Gives back the memory that a large input took.
  void trim();

 private:
  struct Engines;

  std::unique_ptr<Engines> engines_;
  Buffer expanded_;
  std::uint64_t total_size_ = 0;
};

}  // namespace koine
