#include "doors/sqs/commons.h"

#include <algorithm>

#include "access/gate.h"
#include "access/unique.h"
#include "base/digest.h"

namespace koine::sqs {
namespace {

constexpr std::uint64_t numbers_per_millisecond = 1'000'000;

}  // namespace

Commons::Commons() : salt_(unique_number()) {}

std::uint64_t Commons::next_sequence_number(WallTime now) {
  last_sequence_number_ = std::max(last_sequence_number_ + 1, sequence_number_at(now, 0));
  return last_sequence_number_;
}

std::uint64_t Commons::sequence_number_at(WallTime time, Offset offset) {
  const auto milliseconds = static_cast<std::uint64_t>(time.time_since_epoch().count());
  return (milliseconds * numbers_per_millisecond) + (offset % numbers_per_millisecond);
}

}  // namespace koine::sqs
