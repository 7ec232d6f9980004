#include "sdk/connection.h"

#include <algorithm>
#include <thread>

#include "sdk/schemes.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

constexpr Millis reconnect_pause_min{50};
constexpr Millis reconnect_pause_max{1000};
/// A settlement that fails costs only a second delivery, so it does not hold up a stop for long.
constexpr Millis settle_patience = std::chrono::seconds(5);

template <typename T>
bool is_lost(const Outcome<T>& outcome) {
  return !outcome && outcome.error().kind == Fault::Kind::Lost;
}

}  // namespace

Outcome<Connection> Connection::open(Url url, Millis reconnect_for) {
  Outcome<std::unique_ptr<Transport>> transport = open_transport(url);
  KOINE_TRY(transport);
  return Connection(std::move(url), std::min(reconnect_for, reconnect_for_ever),
                    std::move(*transport));
}

Connection::Connection(Url url, Millis reconnect_for, std::unique_ptr<Transport> transport)
    : url_(std::move(url)),
      reconnect_for_(reconnect_for),
      transport_(std::move(transport)),
      traits_(transport_->traits()) {}

Outcome<void> Connection::send(std::string_view queue, std::span<const Parcel> parcels) {
  return persist(reconnect_for_,
                 [&](Transport& transport) { return transport.send(queue, parcels); });
}

Outcome<std::optional<Delivery>> Connection::receive(std::string_view queue, Millis wait,
                                                     std::size_t window) {
  std::optional<Delivery> delivery;
  const Outcome<void> outcome = attempt([&](Transport& transport) -> Outcome<void> {
    Outcome<std::optional<Delivery>> received = transport.receive(queue, wait, window);
    KOINE_TRY(received);
    delivery = std::move(*received);
    return {};
  });
  if (should_go_on(outcome, reconnect_for_))
    pause(std::max(wait, reconnect_pause_min));
  else if (!outcome)
    return outcome.error();
  if (delivery) delivery->generation = generation_;
  return delivery;
}

Outcome<void> Connection::settle(const Delivery& delivery,
                                 const std::function<Outcome<void>(Transport&)>& act) {
  if (traits_.has_lasting_receipts) return persist(std::min(reconnect_for_, settle_patience), act);
  if (!is_connected() || delivery.generation != generation_) return expired();
  return attempt(act);
}

Outcome<void> Connection::acknowledge(std::span<const Delivery> deliveries) {
  // Those of an earlier transport come first, and are no longer ours.
  const auto first = std::ranges::find_if(deliveries, [this](const Delivery& delivery) {
    return traits_.has_lasting_receipts || delivery.generation == generation_;
  });
  if (first != deliveries.end()) {
    KOINE_TRY(settle(*first, [&](Transport& transport) {
      return transport.acknowledge({first, deliveries.end()});
    }));
  }
  return first == deliveries.begin() ? Outcome<void>() : expired();
}

Outcome<void> Connection::give_back(const Delivery& delivery) {
  return settle(delivery, [&](Transport& transport) { return transport.give_back(delivery); });
}

void Connection::stop_receiving() {
  if (is_connected()) std::ignore = attempt(&Transport::stop_receiving);
}

void Connection::keep_alive() {
  if (is_connected()) std::ignore = attempt(&Transport::keep_alive);
}

Outcome<void> Connection::attempt(const std::function<Outcome<void>(Transport&)>& act) {
  Outcome<void> outcome;
  if (!is_connected()) {
    Outcome<std::unique_ptr<Transport>> opened = open_transport(url_);
    if (opened)
      transport_ = std::move(*opened);
    else
      outcome = opened.error();
    ++generation_;
  }
  if (outcome) outcome = act(*transport_);
  if (!is_lost(outcome)) {
    lost_since_.reset();
    pause_ = {};
    return outcome;
  }
  transport_.reset();
  url_.prefer_next_host();
  if (!lost_since_) {
    lost_since_ = instant_now();
    warn("{}; reconnecting", outcome.error().message);
  }
  return outcome;
}

Outcome<void> Connection::persist(Millis patience,
                                  const std::function<Outcome<void>(Transport&)>& act) {
  // Each call has the whole of its patience, however long ago an earlier one gave up.
  if (lost_since_) lost_since_ = instant_now();
  const bool was_connected = is_connected();
  Outcome<void> outcome = attempt(act);
  // A connection that has died while idle says nothing of the broker.
  if (was_connected && is_lost(outcome)) outcome = attempt(act);
  while (should_go_on(outcome, patience)) {
    pause(time_until(*lost_since_ + patience));
    outcome = attempt(act);
  }
  return outcome;
}

bool Connection::should_go_on(const Outcome<void>& outcome, Millis patience) const {
  return is_lost(outcome) && instant_now() - *lost_since_ < patience;
}

void Connection::pause(Millis at_most) {
  pause_ = std::clamp(pause_ * 2, reconnect_pause_min, reconnect_pause_max);
  // At random, so that the clients of a broker that restarts do not all come back at once.
  std::this_thread::sleep_for(std::min(pause_, at_most) * (1 + random_fraction()) / 2);
}

}  // namespace koine::sdk
