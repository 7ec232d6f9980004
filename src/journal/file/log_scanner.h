#pragma once

#include <optional>

#include "journal/file/segment_reader.h"

namespace koine {

/// Walks the frames of a log. Only the last frame can have been unsynced, so a bad frame is a torn
/// write if no good one follows it, and damage if one does. Blocks, and never writes.
class LogScanner {
 public:
  struct Step {
    enum class Kind : std::uint8_t {
      Frame,
      Damage,
      End,
      /// The frame reaches past the last segment.
      CutOff,
      /// Nothing can be told, for a reason that may pass.
      Unread,
    };
    Kind kind{};
    Position at = 0;
    /// Where the next step starts.
    Position next = 0;
    Epoch epoch = 0;
    /// Valid until the next step.
    ByteView records;
    /// For `Unread`.
    std::error_code error;
  };

  /// Looks from `start` up to `end`, which is where the segments stop.
  LogScanner(const Store& store, Position start, Position end);

  Step next();

 private:
  Step examine();
  /// Bytes that are lost come back as zeros, which no checksum accepts.
  ByteView view(Position at, std::size_t size);
  std::optional<file_format::FrameHeader> header_at(Position at);
  std::optional<Position> find_frame(Position from);

  Store store_;
  SegmentReader reader_;
  Position position_;
  Position end_;
  Buffer window_;
  Position window_start_ = 0;
  std::error_code error_;
};

}  // namespace koine
