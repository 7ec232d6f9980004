#include "envelope/crossing.h"
#include "sdk/transport/ambient.h"
#include "tools/client/terminal.h"
#include "tools/client/units.h"
#include "tools/jobs/connecting.h"
#include "tools/jobs/drain.h"

namespace koine::jobs {
namespace {

using envelope::Binding;

constexpr std::chrono::seconds progress_period{1};

sdk::Parcel readdressed(sdk::Parcel parcel, Binding to) {
  Message& properties = parcel.properties;
  properties.body = parcel.body;
  const bool is_envelope = envelope::rebind(properties, to);
  properties.body = {};
  properties.persistent = true;
  // A broker checks it against the sender's login.
  properties.user_id.reset();
  // Headers would put it in a frame, which only BabelQueue's SDKs take off.
  if (to == Binding::Redis && !is_envelope) properties = {};
  parcel.is_repeat = true;
  return parcel;
}

}  // namespace

Result<void> move(const MoveOptions& options) {
  Result<sdk::Connection> source = connect(options.from.url);
  KOINE_TRY(source);
  Result<sdk::Connection> target = connect(options.to.url, /*must_keep=*/true);
  KOINE_TRY(target);

  const Instant start = instant_now();
  Instant report_at = start + progress_period;
  std::size_t count = 0;
  const auto forward = [&](std::span<const sdk::Delivery> batch) -> Result<void> {
    std::vector<sdk::Parcel> parcels;
    for (const sdk::Delivery& delivery : batch)
      parcels.push_back(readdressed(delivery.parcel, target->traits().binding));
    KOINE_TRY(worded(target->send(options.to.queue, parcels)));
    count += parcels.size();
    if (const Instant now = instant_now(); now >= report_at) {
      report_at = now + progress_period;
      fmt::print(stderr, "koine: moved {} so far, {} a second\n", client::count_of_messages(count),
                 client::grouped(client::per_second(count, now - start)));
    }
    return {};
  };
  const Result<Drained> drained = drain(*source, options.from.queue, options.limits, forward);
  const bool is_cut_short =
      drained && drained->was_interrupted && options.limits.idle > Millis::zero();
  if (!drained || is_cut_short) {
    return Failure{fmt::format("{} ({} moved; the rest are still in the source)",
                               drained ? "interrupted" : drained.error().message,
                               client::count_of_messages(count))};
  }
  return client::write_out(options.json
                               ? fmt::format("{{\"moved\":{}}}\n", count)
                               : fmt::format("moved {}\n", client::count_of_messages(count)));
}

}  // namespace koine::jobs
