#include "doors/kafka/outgoing.h"

#include "access/time_search.h"
#include "envelope/crossing.h"
#include "message/text_headers.h"
#include "wire/kafka/message_codec.h"

namespace koine::kafka {

const Record& RecordMaker::record_of(const Delivery& delivery) {
  const RawMessage& raw = delivery.message;
  const bool is_as_sent = delivery.trail.empty();
  const bool is_record = raw.format == Format::Kafka && parse_stored(raw.head, raw.body, record_);
  if (is_record && is_as_sent) return record_;
  Message message = is_as_sent ? handle_.decode(raw) : handle_.decode(delivery);
  if (!is_record) {
    envelope::cross(message, raw.format, envelope::Binding::Kafka, body_);
    // A search by time would miss one that is far ahead of its arrival.
    const bool is_plausible =
        message.timestamp && *message.timestamp <= delivery.stored_at + assumed_timestamp_lead;
    const Millis sent_at =
        (is_plausible ? *message.timestamp : delivery.stored_at).time_since_epoch();
    record_ = {.timestamp = std::max<std::int64_t>(sent_at.count(), -1), .value = message.body};
  }
  if (message.body_kind == BodyKind::Null) record_.value.reset();
  key_ = take_key(message);
  if (!key_ && !delivery.ordering_key.empty()) key_ = delivery.ordering_key;
  pack_headers_of(headers_, message);
  record_.key = key_;
  record_.headers = headers_.view();
  return record_;
}

}  // namespace koine::kafka
