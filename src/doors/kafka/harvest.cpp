#include "doors/kafka/harvest.h"

#include <algorithm>

#include "wire/kafka/record_batch.h"

namespace koine::kafka {

Offset Harvest::read(LogHandle& log, const Portion& portion) {
  constexpr std::size_t effort_max = 4 * mebibyte;
  constexpr std::size_t effort_per_offset = 64;
  constexpr std::size_t effort_per_decoded_byte = 16;
  if ((size > 0 && size >= size_max_) || effort >= effort_max) {
    has_stopped = true;
    return portion.from;
  }
  const std::size_t start = out_.size();
  const std::size_t room = std::min(portion.size_max, size_max_ - size);
  BatchWriter batches(out_);
  Offset next = portion.from;
  const LogRead outcome = log.read(portion.partition, next, [&](const Delivery& delivery) {
    if (effort >= effort_max) return false;
    if (delivery.message.format != Format::Kafka)
      effort += effort_per_decoded_byte * delivery.message.head.size();
    const Record& record = maker_.record_of(delivery);
    const std::size_t written = out_.size() - start;
    if (size + written > 0 && written + batches.size_with(record) > room) return false;
    batches.add(static_cast<std::int64_t>(delivery.place.offset), record);
    return true;
  });
  effort += effort_per_offset * std::min<Offset>(next - portion.from, 64 * kibibyte);
  // A batch that only covers a gap does not end the wait, or a client that ignores it would spin.
  size += out_.size() - start;
  batches.finish(static_cast<std::int64_t>(portion.from), static_cast<std::int64_t>(next));
  has_stopped |= outcome == LogRead::Stopped;
  is_loading |= outcome == LogRead::Loading;
  return next;
}

bool Harvest::adopt(ByteView batches) {
  if (!make_way_for(batches.size())) return false;
  out_.append(batches);
  return true;
}

bool Harvest::adopt_rest(Buffer& other, std::size_t start) {
  if (!make_way_for(other.size() - start)) return false;
  if (out_.size() <= start) {
    other.consume(start - out_.size());
    std::ranges::copy(out_.view(), other.data());
    out_.swap(other);
  } else {
    out_.append(other.view().substr(start));
  }
  other.clear();
  return true;
}

bool Harvest::make_way_for(std::size_t adopted_size) {
  if (size + adopted_size > size_max_) return false;
  size += adopted_size;
  has_stopped = true;
  return true;
}

}  // namespace koine::kafka
