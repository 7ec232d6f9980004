#include "journal/file/payload_reader.h"

#include <algorithm>

#include "journal/file/segment_reader.h"

namespace koine {
namespace {

constexpr std::size_t backlog_size_min = 256 * kibibyte;
/// 250 MB/s. Below that, a second reader gains more from the cache than the first pays for it.
constexpr Duration time_per_byte_max = std::chrono::nanoseconds(4);
constexpr int slowness_max = 16;
/// The disk may only have been busy, so it is timed again.
constexpr std::uint64_t reads_per_trial = 16;

bool is_of_a_backlog(const Read& read) {
  const std::size_t size = read.size();
  return size >= backlog_size_min &&
         read.extents.back().end() - read.extents.front().position <= 2 * size;
}

}  // namespace

void PayloadReader::read(Read& read, SegmentId open_segment) {
  if (!is_of_a_backlog(read) || !should_read_directly()) {
    SegmentReader(store_, open_segment).read(read);
    return;
  }
  const Instant start = store_.disk().now();
  SegmentReader(store_, 0).read(read);
  const bool was_slow =
      store_.disk().now() - start > time_per_byte_max * static_cast<std::int64_t>(read.size());
  slowness_ = std::clamp(slowness_ + (was_slow ? 1 : -1), 0, slowness_max);
}

bool PayloadReader::should_read_directly() {
  return slowness_ <= slowness_max / 2 || ++cached_count_ % reads_per_trial == 0;
}

}  // namespace koine
