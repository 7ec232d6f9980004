#pragma once

#include <cstdint>
#include <memory>

#include "base/buffer.h"
#include "base/result.h"

namespace koine::bmq {

/// A peer may send other numbers.
enum class Compression : std::uint8_t { None, Zlib };

enum class ContentError : std::uint8_t { Damaged, TooLarge };

/// Appends `bytes` as one zlib stream.
void deflate_to(Buffer& out, ByteView bytes);

/// Keeps its memory from one stream to the next.
class Inflater {
 public:
  Inflater();
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater();

  /// The view lasts until the next call. Stops as soon as there is more than `size_max`.
  Result<ByteView, ContentError> inflate(ByteView stream, std::size_t size_max);
  /// How many bytes it has ever made, for a caller that bounds its work.
  [[nodiscard]] std::uint64_t total_size() const { return total_size_; }
  /// Gives back the memory that a large stream took.
  void trim();

 private:
  struct Stream;

  std::unique_ptr<Stream> stream_;
  Buffer inflated_;
  std::uint64_t total_size_ = 0;
};

}  // namespace koine::bmq
