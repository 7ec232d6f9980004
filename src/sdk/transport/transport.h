#pragma once

#include <memory>
#include <span>

#include "sdk/transport/fault.h"
#include "sdk/transport/parcel.h"
#include "sdk/transport/url.h"

namespace koine::sdk {

/// What the worker's rules must know of a transport.
struct Traits {
  Binding binding{};
  /// It carries `Parcel::properties.headers`.
  bool has_headers = true;
  /// `retry` works. If not, the worker repeats the job in place.
  bool can_retry = true;
  /// `retry` keeps to the parcel's delay.
  bool can_back_off = true;
  /// The broker takes a delivery back after a time, so it is not fetched before it can be run.
  bool has_lease_timer = false;
  /// A delivery stays ours when the connection is lost, and another transport can settle it.
  bool has_lasting_receipts = false;
};

/// One connection to one broker. It knows how that broker stores, hands out and settles messages,
/// and none of the worker's rules. It sends to any queue, and receives from one for all its life.
/// One thread at a time calls it, though not always the same one. No step of a call but the look-up
/// of a host's name takes longer than the URL's timeout.
///
/// Destroying it makes sure that the broker has every settlement, and gives back what was fetched
/// and not handed out. A delivery that was never settled comes back by the broker's own means.
class Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual Traits traits() const = 0;

  /// Succeeds only once the broker has confirmed them all, in order. A queue is created where the
  /// binding does that. A delay that cannot be kept is `Unsupported`.
  Outcome<void> send(std::string_view queue, std::span<const Parcel> parcels) {
    KOINE_TRY(check_sizes(parcels));
    return send_checked(queue, parcels);
  }

  /// Nothing if no message comes within `wait`, which starts once the transport has subscribed and
  /// which it may round up to a second. `window` is how many deliveries may be unsettled at once,
  /// those fetched ahead included. It may change between calls, and is always more than the caller
  /// holds.
  virtual Outcome<std::optional<Delivery>> receive(std::string_view queue, Millis wait,
                                                   std::size_t window) = 0;

  /// Stops the broker from sending more, even when a delivery is settled. No `receive` follows.
  virtual Outcome<void> stop_receiving() { return {}; }

  /// Removes them for good. They may be settled in any order.
  virtual Outcome<void> acknowledge(std::span<const Delivery> deliveries) = 0;

  /// Makes it ready again as it is, without counting an attempt where the broker allows.
  virtual Outcome<void> give_back(const Delivery& delivery) = 0;

  /// Has `next` delivered in its place. The write comes first, and a failure leaves it unsettled.
  virtual Outcome<void> retry(std::string_view queue, const Delivery& delivery,
                              const Parcel& next) {
    return replace(delivery, queue, next);
  }

  /// Likewise, but `queue` is another one.
  virtual Outcome<void> dead_letter(std::string_view queue, const Delivery& delivery,
                                    const Parcel& record) {
    return replace(delivery, queue, record);
  }

  /// Leaves it to the broker's own dead-lettering. Only SQS and Service Bus are asked.
  virtual Outcome<void> reject(const Delivery&, std::string_view /*reason*/,
                               std::string_view /*description*/) {
    return unsupported("this broker has no dead-letter queue of its own");
  }

  /// Called every second or so while a handler runs, to answer heartbeats. It does not wait.
  virtual Outcome<void> keep_alive() { return {}; }

 protected:
  virtual Outcome<void> send_checked(std::string_view queue, std::span<const Parcel> parcels) = 0;

  static Outcome<void> check_sizes(std::span<const Parcel> parcels) {
    for (const Parcel& parcel : parcels) {
      if (parcel.body.size() <= parcel_size_max) continue;
      return refused("a message of {} bytes is too large; the SDK takes {} MiB", parcel.body.size(),
                     parcel_size_max / mebibyte);
    }
    return {};
  }

  Outcome<void> replace(const Delivery& delivery, std::string_view queue, const Parcel& parcel) {
    KOINE_TRY(send(queue, {&parcel, 1}));
    return acknowledge({&delivery, 1});
  }
};

/// Each transport has such a function. It checks the URL, connects and logs in.
using OpenTransport = Outcome<std::unique_ptr<Transport>>(const Url& url);

}  // namespace koine::sdk
