#include "sdk/amqp10/parcel_codec.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "envelope/binding.h"

namespace koine::sdk::proton {
namespace {

/// What brokers add, and schedules that have run their course.
constexpr std::array stamp_names{"DeadLetterErrorDescription",
                                 "DeadLetterReason",
                                 "_AMQ_ACTUAL_EXPIRY",
                                 "x-death",
                                 "x-delivery-count",
                                 "x-opt-ACTUAL-EXPIRY",
                                 "x-opt-deadletter-source",
                                 "x-opt-delivery-delay",
                                 "x-opt-delivery-time",
                                 "x-opt-enqueue-sequence-number",
                                 "x-opt-enqueued-time",
                                 "x-opt-ingress-time",
                                 "x-opt-lock-token",
                                 "x-opt-locked-until",
                                 "x-opt-message-state",
                                 "x-opt-partition-id",
                                 "x-opt-scheduled-enqueue-time",
                                 "x-opt-sequence-number"};
constexpr std::array stamp_prefixes{"_AMQ_ORIG_", "x-first-death-", "x-last-death-", "x-opt-ORIG-"};

bool is_stamp(const Field& header) {
  return std::ranges::find(stamp_names, header.name) != stamp_names.end() ||
         std::ranges::any_of(stamp_prefixes,
                             [&](const char* prefix) { return header.name.starts_with(prefix); });
}

/// Nothing unless the body is several `data` sections.
std::optional<std::string> joined_data(const amqp10::Incoming& message) {
  if (message.value.descriptor() != amqp10::Descriptor::Data ||
      message.body.data() != message.value.whole.data()) {
    return std::nullopt;
  }
  std::string joined;
  ByteView rest = message.body;
  for (amqp10::Item section; amqp10::take_item(rest, section);) joined += section.data;
  return joined;
}

}  // namespace

Message outgoing_message(const Parcel& parcel) {
  Message message = parcel.properties;
  message.body = parcel.body;
  message.persistent = true;
  // A broker refuses any but the sender's own.
  message.user_id.reset();
  // The codec writes `app_id` as `group-id`, which would give all of an application's messages to
  // one consumer.
  if (const std::optional<std::string> application = std::exchange(message.app_id, parcel.key)) {
    overlay(message.headers, {{"app-id", {*application}}});
  }
  std::erase_if(message.headers, [](const Field& header) {
    return is_stamp(header) || header.name == "bq_delay" || header.name == envelope::delay_header;
  });
  return message;
}

Delivery read_delivery(std::string encoded) {
  amqp10::Incoming incoming;
  if (const auto parsed = amqp10::parse_message(encoded, incoming); !parsed) {
    return {.parcel = {.body = std::move(encoded)},
            .poison = fmt::format("it is no AMQP message: {}", parsed.error().reason)};
  }
  std::optional<std::string> joined = joined_data(incoming);
  Message message = amqp10::codec().decode(
      {.format = Format::Amqp10, .head = incoming.front, .body = joined ? "" : incoming.body});
  message.body = {};
  std::erase_if(message.headers, [](const Field& header) {
    return is_stamp(header) || header.name == "x-opt-jms-type";
  });
  // Service Bus's way to say that it never expires.
  if (incoming.header.ttl == UINT32_MAX) message.time_to_live.reset();
  std::optional<std::string> group = std::exchange(message.app_id, std::nullopt);
  return {.parcel = {.body = joined ? std::move(*joined) : std::string(incoming.body),
                     .properties = std::move(message),
                     .key = std::move(group)},
          .redeliveries = incoming.header.delivery_count};
}

}  // namespace koine::sdk::proton
