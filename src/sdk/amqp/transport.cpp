#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "sdk/amqp/open.h"
#include "sdk/amqp/queues.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace amqp {
namespace {

constexpr std::size_t prefetch_max = std::numeric_limits<std::uint16_t>::max();
/// So many finished jobs may run again if the process is killed.
constexpr std::size_t unsent_acknowledgement_count_max = 32;

class AmqpTransport final : public Transport {
 public:
  AmqpTransport(Wire wire, Millis timeout) : session_(std::move(wire), timeout) {
    if (session_.wire().pulse() > Millis::zero())
      heart_ = std::jthread([this](const std::stop_token& stop) { beat(stop); });
  }

  ~AmqpTransport() override {
    heart_ = {};
    if (!session_.health()) return;
    if (const Outcome<void> closed = session_.close(); !closed && has_acknowledged_)
      warn("the last jobs may come again: {}", closed.error().message);
  }

  Traits traits() const override { return {.binding = Binding::RabbitMq}; }

  Outcome<void> send_checked(std::string_view queue, std::span<const Parcel> parcels) override {
    const std::scoped_lock lock(mutex_);
    std::vector<std::string> entrances;
    for (const Parcel& parcel : parcels) {
      Outcome<std::string> entrance = queues_.entrance(queue, parcel.delay);
      KOINE_TRY(entrance);
      entrances.push_back(std::move(*entrance));
    }
    Outcome<void> outcome;
    for (std::size_t i = 0; outcome && i < parcels.size(); ++i)
      outcome = session_.publish(entrances[i], parcels[i]);
    // Even after a failure, so that no confirm is left for the next call.
    if (Outcome<void> confirmed = session_.await_confirms(); outcome) outcome = confirmed;
    if (!outcome) queues_.forget_all();
    return outcome;
  }

  Outcome<std::optional<Delivery>> receive(std::string_view queue, Millis wait,
                                           std::size_t window) override {
    const std::scoped_lock lock(mutex_);
    KOINE_TRY(session_.health());
    if (prefetch_for(window) != prefetch_) KOINE_TRY(unsubscribe());
    if (inbox_.shed(window)) KOINE_TRY(session_.send_settlements());
    if (!inbox_.has_ready()) {
      KOINE_TRY(subscribe(queue, window));
      KOINE_TRY(session_.await_delivery(instant_now() + wait));
    }
    if (!inbox_.has_ready()) return std::nullopt;
    return inbox_.take();
  }

  Outcome<void> stop_receiving() override {
    const std::scoped_lock lock(mutex_);
    return unsubscribe();
  }

  Outcome<void> acknowledge(std::span<const Delivery> deliveries) override {
    const std::scoped_lock lock(mutex_);
    KOINE_TRY(session_.health());
    bool is_any_expired = false;
    for (const Delivery& delivery : deliveries) is_any_expired |= !inbox_.acknowledge(delivery);
    has_acknowledged_ = true;
    // It can go with the next, if more jobs are at hand and the broker is not short of room.
    const bool can_wait =
        inbox_.has_ready() && !inbox_.consumer_tag().empty() &&
        inbox_.unsent_count() < std::min(unsent_acknowledgement_count_max, prefetch_ / 4);
    if (!can_wait) KOINE_TRY(session_.send_settlements());
    return is_any_expired ? expired() : Outcome<void>();
  }

  Outcome<void> give_back(const Delivery& delivery) override {
    const std::scoped_lock lock(mutex_);
    if (!inbox_.give_back(delivery)) return expired();
    return session_.send_settlements();
  }

  Outcome<void> keep_alive() override {
    const std::scoped_lock lock(mutex_);
    return session_.catch_up();
  }

 private:
  std::size_t prefetch_for(std::size_t window) const {
    return std::clamp<std::size_t>(window - std::min(window, inbox_.inherited_count()), 1,
                                   prefetch_max);
  }

  /// A prefetch is fixed for the life of a consumer.
  Outcome<void> subscribe(std::string_view queue, std::size_t window) {
    if (!inbox_.consumer_tag().empty()) return {};
    // It was the broker that ended the last one.
    if (prefetch_ > 0) queues_.forget_all();
    KOINE_TRY(queues_.declare(queue));
    prefetch_ = prefetch_for(window);
    KOINE_TRY(
        session_.call(Consuming, AMQP_BASIC_QOS_METHOD,
                      amqp_basic_qos_t{.prefetch_count = static_cast<std::uint16_t>(prefetch_)}));
    return session_.call(
        Consuming, AMQP_BASIC_CONSUME_METHOD,
        amqp_basic_consume_t{.queue = bytes_of(queue),
                             .consumer_tag = bytes_of(inbox_.begin_subscription())});
  }

  /// What has been delivered stays ours.
  Outcome<void> unsubscribe() {
    if (inbox_.consumer_tag().empty()) return {};
    KOINE_TRY(session_.call(Consuming, AMQP_BASIC_CANCEL_METHOD,
                            amqp_basic_cancel_t{bytes_of(inbox_.consumer_tag())}));
    inbox_.end_subscription();
    prefetch_ = 0;
    return {};
  }

  /// Nobody calls the transport of a producer that is idle. A fault shows at the next call.
  void beat(const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    const auto is_stopped = [&stop] { return stop.stop_requested(); };
    while (!timer_.wait_for(lock, stop, session_.wire().pulse(), is_stopped) &&
           session_.catch_up()) {
    }
  }

  std::mutex mutex_;
  std::condition_variable_any timer_;
  Session session_;
  Inbox& inbox_ = session_.inbox();
  Queues queues_{session_};
  std::size_t prefetch_ = 0;
  bool has_acknowledged_ = false;
  std::jthread heart_;
};

}  // namespace
}  // namespace amqp

Outcome<std::unique_ptr<Transport>> open_amqp(const Url& url) {
  Outcome<amqp::Wire> wire = amqp::Wire::open(url);
  KOINE_TRY(wire);
  return std::make_unique<amqp::AmqpTransport>(std::move(*wire), url.timeout);
}

}  // namespace koine::sdk
