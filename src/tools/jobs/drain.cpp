#include "tools/jobs/drain.h"

#include <limits>

#include "sdk/stop_signals.h"
#include "sdk/transport/warning.h"
#include "tools/jobs/connecting.h"

namespace koine::jobs {
namespace {

constexpr std::size_t batch_count_max = 256;
constexpr std::size_t batch_bytes_max = 8 * mebibyte;
constexpr Millis first_wait_max{1000};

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

Result<void> pass_on(sdk::Connection& connection, std::span<const sdk::Delivery> batch,
                     const BatchSink& sink) {
  if (Result<void> taken = sink(batch); !taken) {
    connection.stop_receiving();
    for (const sdk::Delivery& delivery : batch) std::ignore = connection.give_back(delivery);
    return taken;
  }
  const sdk::Outcome<void> acknowledged = connection.acknowledge(batch);
  if (acknowledged) return {};
  if (acknowledged.error().kind == sdk::Fault::Kind::Refused)
    return Failure{acknowledged.error().message};
  sdk::warn("some messages could not be acknowledged, and will come again: {}",
            acknowledged.error().message);
  return {};
}

}  // namespace

Result<Drained> drain(sdk::Connection& connection, std::string_view queue, const Limits& limits,
                      const BatchSink& sink) {
  const sdk::StopSignals signals;
  const std::size_t wanted =
      limits.count > 0 ? limits.count : std::numeric_limits<std::size_t>::max();
  const Millis idle_max = limits.idle > Millis::zero() ? limits.idle : Millis::max();
  const Millis wait = std::min(idle_max, first_wait_max);
  std::size_t count = 0;
  // The waits are added up, so that the time to subscribe or reconnect does not count.
  for (Millis idle{}; count < wanted && idle < idle_max && signals.count() == 0;) {
    // Near the end, no message is fetched that would have to be given back.
    const std::size_t window = wanted - count > 2 * batch_count_max ? batch_count_max : 1;
    const Result<std::vector<sdk::Delivery>> batch = take_batch(connection, queue, wait, window);
    KOINE_TRY(batch);
    idle = batch->empty() && connection.is_connected() ? idle + wait : Millis::zero();
    if (batch->empty()) continue;
    count += batch->size();
    if (count == wanted) connection.stop_receiving();
    KOINE_TRY(pass_on(connection, *batch, sink));
  }
  return Drained{count, signals.count() > 0};
}

}  // namespace koine::jobs
