#include "core/meter.h"

namespace koine {

Rates Meter::rates(Instant now) const {
  Meter current = *this;
  current.add(&Tally::published, 0, now);
  const Sample& older = current.older_;
  const double seconds = std::chrono::duration<double>(now - older.time).count();
  const auto rate = [seconds](std::uint64_t count) { return static_cast<double>(count) / seconds; };
  return {rate(tally_.published - older.published), rate(tally_.delivered - older.delivered),
          rate(tally_.settled - older.settled)};
}

void Meter::take_sample(Instant now) {
  const Sample sample{now, tally_.published, tally_.delivered, tally_.settled};
  older_ = newer_;
  // Nothing was counted in the last period, or a sample would have been taken then.
  if (now - newer_.time >= 2 * period) {
    older_ = sample;
    older_.time -= period;
  }
  newer_ = sample;
}

}  // namespace koine
