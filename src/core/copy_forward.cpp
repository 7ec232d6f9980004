#include "core/copy_forward.h"

#include <algorithm>

#include "base/log/log.h"

namespace koine {
namespace {

constexpr std::size_t copies_per_turn = 4096;
constexpr std::size_t moved_record_size_max = 2 + (3 * varint_size_max);

}  // namespace

void CopyForward::start(std::span<const SegmentId> segments) {
  gather(segments);
  if (stragglers_.empty()) return;
  Read& read = read_.emplace();
  for (const Straggler& straggler : stragglers_) {
    if (read.extents.empty() || read.extents.back().position != straggler.extent.position) {
      read.extents.push_back(straggler.extent);
    }
  }
  journal_.read(read, [this] { has_arrived_ = true; });
}

void CopyForward::gather(std::span<const SegmentId> segments) {
  const std::size_t size = journal_.segment_size();
  const auto is_emptied = [&](Position position) {
    return std::ranges::binary_search(segments, position / size);
  };
  for (const auto& [id, queue] : state_.queues()) {
    for (const Partition& partition : queue->partitions) {
      partition.index.for_each(
          [&](const IndexPage& page) {
            return std::ranges::any_of(segments, [&](SegmentId segment) {
              return page.may_touch(segment * size, (segment + 1) * size);
            });
          },
          [&](Offset offset, const Entry& entry) {
            if (is_emptied(entry.position) || is_emptied(entry.extent().end() - 1)) {
              stragglers_.push_back({entry.extent(), {partition.id, offset}});
            }
          });
    }
  }
  std::ranges::stable_sort(stragglers_, {}, [](const Straggler& it) { return it.extent.position; });
}

void CopyForward::advance() {
  if (!has_work()) return;
  const auto has_room = [this](std::size_t extra, Journal::Purpose purpose) {
    const std::size_t records_size = (stragglers_.size() - next_) * moved_record_size_max;
    const std::size_t size = recorder_.open_size() + read_->bytes.size() + records_size + extra;
    return journal_.reserve(size, purpose) == Journal::Room::Reserved;
  };
  if (read_->failure) {
    log::error("{}", read_->failure->message);
  } else if (has_room(0, Journal::Purpose::Messages)) {
    for (std::size_t copies = 0; next_ < stragglers_.size(); ++copies) {
      if (copies == copies_per_turn || recorder_.is_crowded()) return;
      copy_next();
    }
  } else if (has_room(journal_.segment_size(), Journal::Purpose::Bookkeeping)) {
    // Only a whole copy repays what it takes from the reserve. It leaves a segment for settlements.
    while (next_ < stragglers_.size()) copy_next();
  }
  stragglers_ = std::vector<Straggler>();
  next_ = 0;
  read_.reset();
  has_arrived_ = false;
}

void CopyForward::copy_next() {
  const Extent extent = stragglers_[next_].extent;
  targets_.clear();
  for (; next_ < stragglers_.size() && stragglers_[next_].extent.position == extent.position;
       ++next_) {
    const record::Target target = stragglers_[next_].target;
    Partition* partition = state_.find_partition(target.partition);
    if (partition != nullptr && partition->index.find(target.offset) != nullptr) {
      targets_.push_back(target);
    }
  }
  if (!targets_.empty()) {
    const ByteView stored = read_->bytes.view().substr(0, extent.size);
    recorder_.record(record::Moved{recorder_.store_copy(stored, extent.position), targets_});
  }
  read_->bytes.consume(extent.size);
}

}  // namespace koine
