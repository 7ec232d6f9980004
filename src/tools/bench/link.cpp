#include "tools/bench/link.h"

#include <fmt/core.h>

#include "base/ambient.h"
#include "tools/client/units.h"

namespace koine::bench {

pollfd Link::interest(std::size_t output_size_max) const {
  const int events =
      (output_.size() <= output_size_max ? POLLIN : 0) | (has_output() ? POLLOUT : 0);
  return {.fd = socket_.descriptor(), .events = static_cast<short>(events)};
}

Result<void> Link::await_input(Instant deadline) {
  // Small, because thousands of idle connections each keep a buffer of this size.
  constexpr std::size_t reply_read_size_max = kibibyte;
  KOINE_TRY(flush());
  const Result<bool> ready = socket_.wait(interest().events, deadline);
  KOINE_TRY(ready);
  if (*ready) return receive(reply_read_size_max);
  return Failure{fmt::format("stalled: no answer from the broker in {:g} s{}",
                             client::in_seconds(timeout_),
                             blocked_ ? "; it has blocked publishers: " + *blocked_ : "")};
}

Instant Link::answer_due() const { return instant_now() + timeout_; }

}  // namespace koine::bench
