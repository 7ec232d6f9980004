#pragma once

#include <memory>
#include <utility>

#include "base/bytes.h"
#include "base/check.h"

namespace koine {

/// Bytes that are appended at the back and consumed from the front. Keeps its memory, so a buffer
/// in steady use does not allocate. Appending invalidates pointers and views into it.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    swap(other);
    return *this;
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() = default;

  static constexpr std::size_t huge_page_size = 2 * mebibyte;
  /// Empty, with room for that many whole pages, which a disk fills and a processor reads faster.
  [[nodiscard]] static Buffer of_huge_pages(std::size_t count);

  [[nodiscard]] char* data() { return storage_.get() + begin_; }
  [[nodiscard]] ByteView view() const { return {storage_.get() + begin_, size()}; }
  [[nodiscard]] std::size_t size() const { return end_ - begin_; }
  [[nodiscard]] bool empty() const { return begin_ == end_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  /// Makes room for `count` more bytes and returns where they would go.
  char* reserve(std::size_t count) {
    if (capacity_ - end_ < count) [[unlikely]]
      make_room(count);
    return storage_.get() + end_;
  }

  /// Adds `count` bytes for the caller to fill.
  char* extend(std::size_t count) {
    char* const added = reserve(count);
    end_ += count;
    return added;
  }

  /// Requires: `bytes` does not point into this buffer.
  void append(ByteView bytes) {
    if (!bytes.empty()) std::memcpy(extend(bytes.size()), bytes.data(), bytes.size());
  }

  /// Appends in big-endian order.
  template <std::integral T>
  void put(T value) {
    store_big_endian(extend(sizeof value), value);
  }

  void put_varint(std::uint64_t value) {
    char* const start = reserve(varint_size_max);
    end_ += store_varint(start, value) - start;
  }

  /// Appends a varint length and then the bytes.
  void put_sized(ByteView bytes) {
    put_varint(bytes.size());
    append(bytes);
  }

  void insert(std::size_t index, ByteView bytes);

  void consume(std::size_t count) {
    KOINE_CHECK(count <= size());
    begin_ += count;
    if (empty()) clear();
  }

  void truncate(std::size_t new_size) {
    KOINE_CHECK(new_size <= size());
    end_ = begin_ + new_size;
  }

  void clear() { begin_ = end_ = 0; }

  /// Gives the memory back if the buffer is empty and has grown past `capacity_kept`.
  void trim(std::size_t capacity_kept) {
    if (empty() && capacity_ > capacity_kept) Buffer().swap(*this);
  }

  void reset(std::size_t capacity_kept) {
    clear();
    trim(capacity_kept);
  }

  void swap(Buffer& other) noexcept {
    std::swap(storage_, other.storage_);
    std::swap(begin_, other.begin_);
    std::swap(end_, other.end_);
    std::swap(capacity_, other.capacity_);
  }

 private:
  struct Release {
    /// 0 for memory from the heap.
    std::size_t mapped_size;

    void operator()(char* bytes) const;
  };
  using Storage = std::unique_ptr<char, Release>;

  void make_room(std::size_t count);

  Storage storage_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace koine
