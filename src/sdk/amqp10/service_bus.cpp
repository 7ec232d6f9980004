#include "base/text.h"
#include "envelope/binding.h"
#include "sdk/amqp10/link_transport.h"
#include "sdk/amqp10/namespace_url.h"
#include "sdk/amqp10/open.h"
#include "sdk/amqp10/tokens.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/valid_text.h"

namespace koine::sdk {
namespace proton {
namespace {

using namespace std::chrono_literals;

constexpr Millis service_bus_silence_max = 2min;
/// How often a waiting receiver looks at its token.
constexpr Millis token_check_period = 1s;
constexpr std::chrono::seconds token_lifetime_min = 4s;
constexpr std::chrono::seconds token_lifetime_max = 24h;
constexpr std::chrono::seconds usual_token_lifetime = 1h;

// Azure's limits.
constexpr std::size_t message_id_size_max = 128;
constexpr std::size_t dead_letter_text_size_max = 4096;

// Duplicate detection would accept a repeat and drop it, so its id gets this and random digits.
constexpr std::string_view repeat_mark = "~again-";
constexpr std::size_t repeat_digit_count = 12;
constexpr std::size_t repeat_suffix_size = repeat_mark.size() + repeat_digit_count;

std::string repeat_id(std::string_view id) {
  return fmt::format("{}{}{}", shortened(id, message_id_size_max - repeat_suffix_size), repeat_mark,
                     random_hex(repeat_digit_count / 2));
}

void restore_id(std::string& id) {
  if (id.size() >= repeat_suffix_size && id.rfind(repeat_mark) == id.size() - repeat_suffix_size)
    id.resize(id.size() - repeat_suffix_size);
}

std::string dead_letter_text(std::string_view text) {
  return valid_text(text, dead_letter_text_size_max);
}

class ServiceBusTransport final : public LinkTransport {
 public:
  ServiceBusTransport(std::unique_ptr<Client> client, Tokens tokens)
      : LinkTransport(std::move(client), amqp10::Style::ServiceBus), tokens_(std::move(tokens)) {}

  Traits traits() const override {
    return {.binding = Binding::ServiceBus, .has_lease_timer = true};
  }

  Outcome<void> send_checked(std::string_view queue, std::span<const Parcel> parcels) override {
    if (!source_.empty()) KOINE_TRY(tokens_.refresh(source_));
    KOINE_TRY(tokens_.authorize(queue));
    return LinkTransport::send_checked(queue, parcels);
  }

  Outcome<std::optional<Delivery>> receive(std::string_view queue, Millis wait,
                                           std::size_t window) override {
    for (;; wait -= token_check_period) {
      KOINE_TRY(tokens_.authorize(queue));
      source_ = queue;
      auto received = LinkTransport::receive(queue, std::min(wait, token_check_period), window);
      if (received && *received) {
        if (auto& id = (*received)->parcel.properties.message_id) restore_id(*id);
      }
      if (!received || *received || wait <= token_check_period) return received;
    }
  }

  Outcome<void> give_back(const Delivery& delivery) override {
    return settle({&delivery, 1}, {PN_MODIFIED});
  }

  Outcome<void> reject(const Delivery& delivery, std::string_view reason,
                       std::string_view description) override {
    Verdict verdict{PN_REJECTED, "com.microsoft:dead-letter", dead_letter_text(description)};
    verdict.info = amqp10::encode_map([&](amqp10::Writer& writer) {
      writer.entry(amqp10::Symbol{"DeadLetterReason"}, dead_letter_text(reason));
      writer.entry(amqp10::Symbol{"DeadLetterErrorDescription"}, verdict.description);
    });
    return settle({&delivery, 1}, verdict);
  }

  Outcome<void> keep_alive() override {
    KOINE_TRY(LinkTransport::keep_alive());
    return source_.empty() ? Outcome<void>() : tokens_.refresh(source_);
  }

 private:
  Node node_of(std::string_view queue) const override {
    return {.address = std::string(queue), .confirms_settlements = true};
  }

  void dress(Message& message, const Parcel& parcel) const override {
    if (parcel.is_repeat && message.message_id) message.message_id = repeat_id(*message.message_id);
    if (parcel.delay <= Millis::zero()) return;
    message.headers.push_back({"x-opt-scheduled-enqueue-time", {wall_now() + parcel.delay}});
    message.headers.push_back({envelope::delay_header, {std::int64_t{parcel.delay.count()}}});
  }

  Tokens tokens_;
  /// The entity that is received from, whose link ends if its token does.
  std::string source_;
};

Outcome<AccessKey> access_key_of(const Url& url) {
  const auto seconds = url.number("token_lifetime", token_lifetime_max.count());
  KOINE_TRY(seconds);
  const std::chrono::seconds lifetime(seconds->value_or(usual_token_lifetime.count()));
  if (lifetime < token_lifetime_min) {
    return refused("the URL's option `token_lifetime` must be at least {}",
                   token_lifetime_min.count());
  }
  if (url.user.has_value() != url.password.has_value())
    return refused("a Service Bus key needs both its name and its value");
  return AccessKey{url.user.value_or(""), url.password.value_or(""), url.text("token"), lifetime};
}

}  // namespace
}  // namespace proton

Outcome<std::unique_ptr<Transport>> open_service_bus(const Url& url) {
  KOINE_TRY(url.allow_options({"token", "token_lifetime"}));
  Outcome<proton::AccessKey> key = proton::access_key_of(url);
  KOINE_TRY(key);
  const Url full = proton::with_namespace_defaults(url);
  auto client = proton::Client::connect(full.hosts.front(), full,
                                        {.silence_max = proton::service_bus_silence_max});
  KOINE_TRY(client);
  // Even with no key: asking for `$cbs` is how Koine knows the dialect.
  Outcome<proton::Tokens> tokens = proton::Tokens::attach(**client, std::move(*key));
  KOINE_TRY(tokens);
  return std::make_unique<proton::ServiceBusTransport>(std::move(*client), std::move(*tokens));
}

}  // namespace koine::sdk
