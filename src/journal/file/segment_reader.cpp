#include "journal/file/segment_reader.h"

#include <algorithm>

namespace koine {
namespace {

constexpr std::size_t call_size_max = mebibyte;
/// The unwanted bytes that cost about as much to read as another call would.
constexpr std::size_t cached_gap_max = 4 * kibibyte;
constexpr std::size_t direct_gap_max = 128 * kibibyte;

constexpr std::size_t dense_size_min = 256 * kibibyte;

bool is_loss(std::error_code error) {
  return error == std::errc::io_error || error == std::errc::no_such_file_or_directory ||
         error == std::errc::bad_message;
}

}  // namespace

Io<void> SegmentReader::read(Position position, std::span<char> into) {
  while (!into.empty()) {
    const Position segment_end = store_.start_of(store_.segment_of(position) + 1);
    const std::size_t count = std::min({into.size(), segment_end - position, call_size_max});
    KOINE_TRY(read_in_segment(position, into.first(count)));
    position += count;
    into = into.subspan(count);
  }
  return {};
}

Io<void> SegmentReader::read_what_is_left(Position position, std::span<char> into) {
  if (const Io<void> whole = read(position, into); whole || !is_loss(whole.error())) return whole;
  // One bad block, or one released segment, must not take its neighbours with it.
  while (!into.empty()) {
    const std::span part = into.first(std::min(into.size(), block_size - (position % block_size)));
    if (const Io<void> done = read(position, part); !done) {
      if (!is_loss(done.error())) return done;
      std::ranges::fill(part, 0);
    }
    position += part.size();
    into = into.subspan(part.size());
  }
  return {};
}

Io<void> SegmentReader::read_in_segment(Position position, std::span<char> into) {
  const SegmentId segment = store_.segment_of(position);
  const bool direct = segment >= direct_from_;
  if (!file_ || segment != file_segment_) {
    file_.reset();
    auto opened = store_.disk().open(file_format::segment_name(segment),
                                     direct ? Disk::Mode::ReadDirect : Disk::Mode::Read);
    KOINE_TRY(opened);
    file_ = std::move(*opened);
    file_segment_ = segment;
  }
  const std::uint64_t offset = store_.file_offset_of(position);
  if (!direct) return file_->read(offset, into);
  const std::uint64_t first = block_floor(offset);
  const std::size_t size = block_ceiling(offset + into.size()) - first;
  if (aligned_.size() < size) aligned_ = BlockBuffer(size);
  KOINE_TRY(file_->read(first, {aligned_.data(), size}));
  std::copy_n(aligned_.data() + (offset - first), into.size(), into.data());
  return {};
}

void SegmentReader::read(Read& read, bool may_run_ahead) {
  std::size_t total = 0;
  for (const Extent& extent : read.extents) total += extent.size;
  read.bytes.reserve(total);
  if (may_run_ahead) expect_sequel(read.extents, total);
  for (std::span<const Extent> rest = read.extents; !rest.empty();) {
    const Position start = rest.front().position;
    const std::size_t gap_max =
        store_.segment_of(start) >= direct_from_ ? direct_gap_max : cached_gap_max;
    std::size_t count = 1;
    while (count < rest.size() && rest[count].position <= rest[count - 1].end() + gap_max &&
           rest[count].end() - start <= call_size_max) {
      ++count;
    }
    if (const Io<void> done = read_together(rest.first(count), read.bytes); !done) {
      read.failure = store_.disk().failure(
          "read", file_format::segment_name(store_.segment_of(start)), done.error());
      return;
    }
    rest = rest.subspan(count);
  }
}

// Writes pass the page cache by, so a backlog comes from the disk, and the kernel's own read-ahead
// is short and starts anew in each file. A dense read that enters a segment will go on to the next.
void SegmentReader::expect_sequel(std::span<const Extent> extents, std::size_t total) const {
  if (total < dense_size_min || extents.back().end() - extents.front().position > 2 * total) return;
  const SegmentId entered = store_.segment_of(extents.back().end());
  if (entered == store_.segment_of(extents.front().position) || entered + 1 >= direct_from_) return;
  if (auto next = store_.disk().open(file_format::segment_name(entered + 1), Disk::Mode::Read)) {
    (*next)->expect_read(store_.file_offset_of(store_.start_of(entered + 1)),
                         store_.segment_size());
  }
}

Io<void> SegmentReader::read_together(std::span<const Extent> extents, Buffer& out) {
  const Position start = extents.front().position;
  if (extents.size() == 1) {
    return read_what_is_left(start, {out.extend(extents.front().size), extents.front().size});
  }
  const std::size_t size = std::ranges::max(extents, {}, &Extent::end).end() - start;
  span_.clear();
  if (read(start, {span_.extend(size), size})) {
    for (const Extent& extent : extents) {
      out.append(span_.view().substr(extent.position - start, extent.size));
    }
    return {};
  }
  for (const Extent& extent : extents) KOINE_TRY(read_together({&extent, 1}, out));
  return {};
}

}  // namespace koine
