#include "tools/bench/schedule.h"

#include "tools/bench/payload.h"

namespace koine::bench {

Schedule::Schedule(const Options& options, std::uint32_t publisher, Instant start)
    : first_due_(start), count_(sequences_max) {
  if (options.count == 0) {
    end_ = start + options.duration();
  } else {
    const bool takes_a_spare = publisher < options.count % options.publishers;
    count_ = (options.count / options.publishers) + (takes_a_spare ? 1 : 0);
  }
  if (options.rate > 0) {
    // The publishers take turns, so that together they are evenly spaced.
    const double turn_nanoseconds = 1e9 / options.rate;
    first_due_ += Duration(static_cast<Duration::rep>(turn_nanoseconds * publisher));
    interval_nanoseconds_ = turn_nanoseconds * options.publishers;
  }
}

}  // namespace koine::bench
