#include <algorithm>

#include "sdk/pulsar/open.h"
#include "sdk/pulsar/receiver.h"
#include "sdk/pulsar/sender.h"

namespace koine::sdk {
namespace {

class PulsarTransport final : public Transport {
 public:
  explicit PulsarTransport(PulsarSettings settings) : settings_(std::move(settings)) {}

  Outcome<void> connect() { return lookup_.connect(); }

  Traits traits() const override {
    return {.binding = Binding::Pulsar, .can_back_off = settings_.is_shared()};
  }

  Outcome<void> send_checked(std::string_view queue, std::span<const Parcel> parcels) override {
    const auto is_delayed = [](const Parcel& it) { return it.delay > Millis::zero(); };
    if (!settings_.is_shared() && std::ranges::any_of(parcels, is_delayed))
      return unsupported("Pulsar keeps a delay only for a shared or key_shared subscription");
    return publish(queue, parcels, settings_.ensures_subscription);
  }

  Outcome<std::optional<Delivery>> receive(std::string_view queue, Millis wait,
                                           std::size_t window) override {
    const Outcome<std::string> topic = settings_.topic_of(queue);
    KOINE_TRY(topic);
    Outcome<std::optional<Delivery>> received = receiver_.receive(*topic, wait, window);
    if (received && !*received) sender_.tend();
    return received;
  }

  Outcome<void> stop_receiving() override { return receiver_.stop(); }

  Outcome<void> acknowledge(std::span<const Delivery> deliveries) override {
    return receiver_.acknowledge(deliveries);
  }

  Outcome<void> give_back(const Delivery& delivery) override {
    return receiver_.give_back(delivery);
  }

  Outcome<void> retry(std::string_view queue, const Delivery& delivery,
                      const Parcel& next) override {
    if (!receiver_.holds(delivery)) return expired();
    if (is_nack_enough(delivery, next)) return receiver_.redeliver(delivery);
    Parcel parcel = next;
    if (!settings_.is_shared()) parcel.delay = {};
    return replace(delivery, queue, parcel);
  }

  Outcome<void> dead_letter(std::string_view queue, const Delivery& delivery,
                            const Parcel& record) override {
    if (!receiver_.holds(delivery)) return expired();
    KOINE_TRY(check_sizes({&record, 1}));
    KOINE_TRY(publish(queue, {&record, 1}, true));
    return acknowledge({&delivery, 1});
  }

  Outcome<void> keep_alive() override {
    sender_.tend();
    return receiver_.keep_alive();
  }

 private:
  Outcome<void> publish(std::string_view queue, std::span<const Parcel> parcels,
                        bool ensures_subscription) {
    const Outcome<std::string> topic = settings_.topic_of(queue);
    KOINE_TRY(topic);
    return sender_.send(*topic, parcels, ensures_subscription);
  }

  /// A redelivery has no delay, and shows as the next attempt only if the two counts agree.
  bool is_nack_enough(const Delivery& delivery, const Parcel& next) const {
    return settings_.retries_by_nack && next.delay == Millis::zero() &&
           receiver_.can_redeliver(delivery) &&
           envelope::read_labels(next.properties, Binding::Pulsar).attempts ==
               delivery.redeliveries + 1;
  }

  PulsarSettings settings_;
  PulsarLookup lookup_{settings_};
  PulsarSender sender_{settings_, lookup_};
  PulsarReceiver receiver_{settings_, lookup_};
};

}  // namespace

Outcome<std::unique_ptr<Transport>> open_pulsar(const Url& url) {
  Outcome<PulsarSettings> settings = PulsarSettings::read(url);
  KOINE_TRY(settings);
  auto transport = std::make_unique<PulsarTransport>(std::move(*settings));
  KOINE_TRY(transport->connect());
  return transport;
}

}  // namespace koine::sdk
