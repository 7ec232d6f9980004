#include "tools/jobs/drain.h"

#include <future>
#include <limits>

#include "sdk/stop_signals.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/warning.h"
#include "tools/jobs/connecting.h"

namespace koine::jobs {
namespace {

constexpr std::size_t batch_count_max = 256;
constexpr std::size_t batch_bytes_max = 8 * mebibyte;
constexpr Millis first_wait_max{1000};
constexpr Millis keep_alive_period{300};
/// Behind a slower sink, messages would wait here until their broker took them back.
constexpr Millis batch_time_max{2000};

/// Waits for one, and adds those that are there already.
Result<std::vector<sdk::Delivery>> take_batch(sdk::Connection& connection, std::string_view queue,
                                              Millis wait, std::size_t window) {
  std::vector<sdk::Delivery> batch;
  for (std::size_t bytes = 0; batch.size() < window && bytes < batch_bytes_max;) {
    auto delivery =
        worded(connection.receive(queue, batch.empty() ? wait : Millis::zero(), window));
    KOINE_TRY(delivery);
    if (!*delivery) break;
    bytes += batch.emplace_back(std::move(**delivery)).parcel.body.size();
  }
  return batch;
}

/// Answers the source's heartbeats for as long as the sink takes.
Result<void> feed(sdk::Connection& connection, std::span<const sdk::Delivery> batch,
                  const BatchSink& sink) {
  std::future<Result<void>> taken = std::async(std::launch::async, std::cref(sink), batch);
  while (taken.wait_for(keep_alive_period) != std::future_status::ready) connection.keep_alive();
  return taken.get();
}

Result<void> acknowledge(sdk::Connection& connection, std::span<const sdk::Delivery> batch) {
  const sdk::Outcome<void> outcome = connection.acknowledge(batch);
  if (outcome) return {};
  if (outcome.error().kind == sdk::Fault::Kind::Refused) return Failure{outcome.error().message};
  sdk::warn("some messages could not be acknowledged, and will come again: {}",
            outcome.error().message);
  return {};
}

Result<void> pass_on(sdk::Connection& connection, std::span<const sdk::Delivery> batch,
                     const BatchSink& sink) {
  Result<void> taken = feed(connection, batch, sink);
  if (taken) return acknowledge(connection, batch);
  // One by one, so that those before a bad message are not passed on again at every try.
  for (const bool is_several = batch.size() > 1; is_several && !batch.empty();
       batch = batch.subspan(1)) {
    taken = feed(connection, batch.first(1), sink);
    if (!taken) break;
    KOINE_TRY(acknowledge(connection, batch.first(1)));
  }
  if (taken) return {};
  connection.stop_receiving();
  for (const sdk::Delivery& delivery : batch) std::ignore = connection.give_back(delivery);
  return taken;
}

}  // namespace

Result<Drained> drain(sdk::Connection& connection, std::string_view queue, const Limits& limits,
                      const BatchSink& sink) {
  const sdk::StopSignals signals(1);
  const std::size_t wanted =
      limits.count > 0 ? limits.count : std::numeric_limits<std::size_t>::max();
  const Millis idle_max = limits.idle > Millis::zero() ? limits.idle : Millis::max();
  const Millis wait = std::min(idle_max, first_wait_max);
  std::size_t count = 0;
  std::size_t batch_count = 1;
  // The waits are added up, so that the time to subscribe or reconnect does not count.
  for (Millis idle{}; count < wanted && idle < idle_max && signals.count() == 0;) {
    // Near the end, no message is fetched that would have to be given back.
    const std::size_t window = wanted - count > 2 * batch_count_max ? batch_count : 1;
    const Result<std::vector<sdk::Delivery>> batch = take_batch(connection, queue, wait, window);
    KOINE_TRY(batch);
    idle = batch->empty() && connection.is_connected() ? idle + wait : Millis::zero();
    if (batch->empty()) continue;
    count += batch->size();
    if (count == wanted) connection.stop_receiving();
    const Instant start = instant_now();
    KOINE_TRY(pass_on(connection, *batch, sink));
    const bool was_slow = instant_now() - start > batch_time_max;
    batch_count = was_slow ? 1 : std::min(2 * batch_count, batch_count_max);
  }
  return Drained{count, signals.count() > 0};
}

}  // namespace koine::jobs
