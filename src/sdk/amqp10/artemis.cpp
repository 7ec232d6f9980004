#include "envelope/crossing.h"
#include "sdk/amqp10/link_transport.h"
#include "sdk/amqp10/open.h"
#include "sdk/transport/ambient.h"

namespace koine::sdk {
namespace proton {
namespace {

class ArtemisTransport final : public LinkTransport {
 public:
  explicit ArtemisTransport(std::unique_ptr<Client> client)
      : LinkTransport(std::move(client), amqp10::Style::Artemis) {}

  Traits traits() const override { return {.binding = Binding::Artemis}; }

  Outcome<void> give_back(const Delivery& delivery) override {
    return settle({&delivery, 1}, {PN_RELEASED});
  }

 private:
  /// Without the capability Artemis would create a topic, which drops what nobody hears.
  Node node_of(std::string_view queue) const override {
    return {.address = std::string(queue), .capability = "queue"};
  }

  void dress(Message& message, const Parcel& parcel) const override {
    // A body that is still encoded is known by its type, which must stay.
    if (message.type && !amqp10::is_encoded_body(message.body))
      overlay(message.headers, {{std::string(envelope::jms_type_annotation),
                                 {*std::exchange(message.type, std::nullopt)}}});
    if (parcel.is_repeat)
      std::erase_if(message.headers, [](const Field& it) { return it.name == "_AMQ_DUPL_ID"; });
    if (parcel.delay <= Millis::zero()) return;
    const std::int64_t due = (wall_now() + parcel.delay).time_since_epoch().count();
    message.headers.push_back({"x-opt-delivery-time", {due}});
    message.headers.push_back({"bq_delay", {std::to_string(parcel.delay.count())}});
  }
};

}  // namespace
}  // namespace proton

Outcome<std::unique_ptr<Transport>> open_artemis(const Url& url) {
  KOINE_TRY(url.allow_options({}));
  auto client = proton::Client::connect(
      url.first_endpoint(url.tls == true ? proton::tls_port : proton::plain_port), url,
      {.user = url.user, .password = url.password.value_or(""), .silence_max = 2 * url.timeout});
  KOINE_TRY(client);
  return std::make_unique<proton::ArtemisTransport>(std::move(*client));
}

}  // namespace koine::sdk
