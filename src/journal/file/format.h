#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "journal/file/disk.h"
#include "journal/journal.h"

// The bytes of the journal's files. docs/disk-format.md describes them.
namespace koine::file_format {

inline constexpr std::uint32_t version = 1;

/// What makes a store itself. Every file repeats it, so that a stranger's file is noticed.
struct Identity {
  std::uint64_t store_id = 0;
  std::uint64_t segment_size = 0;

  bool operator==(const Identity&) const = default;
};

enum class FileKind : std::uint8_t { Manifest = 'M', Segment = 'S', Checkpoint = 'C' };

/// The start of every file. It has the first block to itself.
struct FileHeader {
  FileKind kind{};
  Identity identity;
  /// A segment's id, or a checkpoint's position.
  std::uint64_t number = 0;
  /// The rest are for checkpoints.
  Epoch epoch = 0;
  std::uint64_t content_size = 0;
  std::uint32_t content_crc = 0;
};

enum class HeaderFault : std::uint8_t { Damaged, NewerVersion };

/// Gives one whole block.
[[nodiscard]] std::string encode(const FileHeader& header);
[[nodiscard]] Result<FileHeader, HeaderFault> read_header(File& file, FileKind kind);

/// The start of a frame: a batch's payloads, then its records, then zeros to the end of a block.
struct FrameHeader {
  static constexpr std::size_t size = 28;

  Epoch epoch = 0;
  std::uint32_t payloads_size = 0;
  std::uint32_t records_size = 0;
  std::uint32_t payloads_crc = 0;
  std::uint32_t records_crc = 0;

  [[nodiscard]] std::uint64_t frame_size() const {
    return block_ceiling(size + std::uint64_t{payloads_size} + records_size);
  }
};

/// The checksum covers the store and `at`, so neither a recycled segment's old frames nor a
/// payload that imitates a frame can pass.
[[nodiscard]] std::string encode(const FrameHeader& header, const Identity& identity, Position at);
[[nodiscard]] std::optional<FrameHeader> decode_frame_header(ByteView bytes,
                                                             const Identity& identity, Position at);

inline constexpr const char* manifest_name = "manifest";
/// The manifest's name until a new store is complete.
inline constexpr const char* unfinished_manifest_name = "manifest.new";
/// A segment's name while it is being prepared.
inline constexpr const char* spare_name = "spare";

[[nodiscard]] std::string segment_name(SegmentId segment);
[[nodiscard]] std::optional<SegmentId> parse_segment_name(std::string_view name);
[[nodiscard]] std::string checkpoint_name(std::size_t slot);

}  // namespace koine::file_format
