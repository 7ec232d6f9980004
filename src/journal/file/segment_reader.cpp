#include "journal/file/segment_reader.h"

#include <algorithm>

namespace koine {
namespace {

constexpr std::size_t call_size_max = 2 * mebibyte;
/// The unwanted bytes that cost about as much to read as another call would.
constexpr std::size_t cached_gap_max = 4 * kibibyte;
constexpr std::size_t direct_gap_max = 128 * kibibyte;

/// The padding of a shorter read would count for something.
constexpr std::size_t in_place_size_min = 256 * kibibyte;

std::uintptr_t address_of(const char* bytes) { return reinterpret_cast<std::uintptr_t>(bytes); }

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
  const bool is_aligned = (offset | address_of(into.data()) | into.size()) % block_size == 0;
  if (!direct || is_aligned) return file_->read(offset, into);
  const std::uint64_t first = block_floor(offset);
  const std::size_t size = block_ceiling(offset + into.size()) - first;
  if (aligned_.size() < size) aligned_ = BlockBuffer(size);
  KOINE_TRY(file_->read(first, {aligned_.data(), size}));
  std::copy_n(aligned_.data() + (offset - first), into.size(), into.data());
  return {};
}

void SegmentReader::read(Read& read) {
  const std::size_t size = read.size();
  if (read.extents.size() == 1 && size >= in_place_size_min && read.bytes.empty() &&
      read_in_place(read.extents.front(), read.bytes)) {
    return;
  }
  read.bytes.reserve(size);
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

Io<void> SegmentReader::read_in_place(Extent extent, Buffer& out) {
  const Position first = block_floor(extent.position);
  const std::size_t size = block_ceiling(extent.end()) - first;
  const bool has_aligned_room = out.capacity() >= size && address_of(out.data()) % block_size == 0;
  char* const room = out.reserve(has_aligned_room ? size : block_size + size);
  const std::size_t padding = block_ceiling(address_of(room)) - address_of(room);
  KOINE_TRY(read(first, {room + padding, size}));
  out.extend(padding + (extent.end() - first));
  out.consume(out.size() - extent.size);
  return {};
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
