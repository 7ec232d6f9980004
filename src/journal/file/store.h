#pragma once

#include <optional>
#include <set>

#include "journal/file/format.h"

namespace koine {

/// The files of one journal. Blocks, holds no state of its own, and so serves any thread.
class Store {
 public:
  /// Whole segments that must exist past the last one written. Their absence is how recovery
  /// tells a missing file from the end of the log.
  static constexpr SegmentId guard_segments = 1;

  /// Locks the directory and reads its manifest. An empty directory becomes a store called
  /// `identity_if_new`; without that it is a failure.
  static Result<Store> open(Disk& disk, std::optional<file_format::Identity> identity_if_new);

  /// Lists the segments and checks that each is whole and is what its name says.
  [[nodiscard]] Result<std::set<SegmentId>> verified_segments() const;
  [[nodiscard]] Result<void> verify_segment(SegmentId segment) const;

  /// Makes `segment` exist durably, from the file of `recycled` if that is given.
  [[nodiscard]] Result<void> prepare_segment(SegmentId segment,
                                             std::optional<SegmentId> recycled) const;

  [[nodiscard]] Disk& disk() const { return *disk_; }
  [[nodiscard]] const file_format::Identity& identity() const { return identity_; }
  [[nodiscard]] std::size_t segment_size() const { return identity_.segment_size; }
  [[nodiscard]] SegmentId segment_of(Position position) const { return position / segment_size(); }
  [[nodiscard]] Position start_of(SegmentId segment) const { return segment * segment_size(); }
  [[nodiscard]] std::uint64_t file_offset_of(Position position) const {
    return block_size + (position % segment_size());
  }
  /// The file and the byte in it, for messages.
  [[nodiscard]] std::string describe(Position position) const;

 private:
  Store(Disk& disk, file_format::Identity identity) : disk_(&disk), identity_(identity) {}

  [[nodiscard]] Result<void> create() const;
  [[nodiscard]] Io<void> make_spare(SegmentId segment, std::optional<SegmentId> recycled) const;

  Disk* disk_;
  file_format::Identity identity_;
};

}  // namespace koine
