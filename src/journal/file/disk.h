#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <system_error>
#include <vector>

#include "base/bytes.h"
#include "base/result.h"
#include "base/time.h"

namespace koine {

template <typename T>
using Io = Result<T, std::error_code>;

/// What the disk is assumed to write without disturbing its neighbours.
inline constexpr std::size_t block_size = 4096;

[[nodiscard]] constexpr std::uint64_t block_floor(std::uint64_t offset) {
  return offset - (offset % block_size);
}

[[nodiscard]] constexpr std::uint64_t block_ceiling(std::uint64_t offset) {
  return block_floor(offset + block_size - 1);
}

/// An open file. One thread uses it at a time.
class File {
 public:
  virtual ~File() = default;

  /// Each may do less than it was asked, or be interrupted. Reading 0 bytes is the end of the file.
  virtual Io<std::size_t> read_some(std::uint64_t offset, std::span<char> into) = 0;
  virtual Io<std::size_t> write_some(std::uint64_t offset, ByteView bytes) = 0;

  /// Makes the contents and the size durable, but not the name.
  virtual Io<void> sync() = 0;
  /// Grows the file to at least `size`, with space that a later write cannot be refused.
  virtual Io<void> allocate(std::uint64_t size) = 0;
  virtual Io<void> truncate(std::uint64_t size) = 0;
  virtual Io<std::uint64_t> size() = 0;

  /// Meeting the end of the file is an I/O error.
  Io<void> read(std::uint64_t offset, std::span<char> into);
  Io<void> write(std::uint64_t offset, ByteView bytes);
};

/// One directory: all that the file journal asks of the operating system. Any thread may call it.
class Disk {
 public:
  enum class Mode : std::uint8_t {
    Read,
    /// Past the page cache. Offsets, sizes and memory must be aligned to `block_size`.
    ReadDirect,
    WriteDirect,
    /// Creates the file if it is missing.
    Write,
  };

  virtual ~Disk() = default;

  /// Excludes other processes until this is destroyed. Fails with `operation_would_block` if one
  /// holds the directory.
  virtual Io<void> lock() = 0;
  virtual Io<std::vector<std::string>> list() = 0;
  virtual Io<std::unique_ptr<File>> open(const std::string& name, Mode mode) = 0;
  virtual Io<void> rename(const std::string& from, const std::string& to) = 0;
  virtual Io<void> remove(const std::string& name) = 0;
  /// Makes creations, renames and removals durable.
  virtual Io<void> sync_names() = 0;

  /// For timing its calls.
  [[nodiscard]] virtual Instant now() const { return {}; }

  /// For messages. The empty name is the directory.
  [[nodiscard]] virtual std::string path_of(const std::string& name) const = 0;

  /// Locks the directory, or says why not.
  Result<void> claim();

  /// Words `error` as "cannot <action> <path>: <cause>".
  [[nodiscard]] Failure failure(std::string_view action, const std::string& name,
                                std::error_code error) const;
};

/// Memory that a direct read or write may use.
class BlockBuffer {
 public:
  explicit BlockBuffer(std::size_t size)
      : size_(block_ceiling(size)),
        blocks_(std::make_unique_for_overwrite<Block[]>(size_ / block_size)) {}

  [[nodiscard]] char* data() { return reinterpret_cast<char*>(blocks_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  struct alignas(block_size) Block {
    char bytes[block_size];
  };

  std::size_t size_;
  std::unique_ptr<Block[]> blocks_;
};

}  // namespace koine
