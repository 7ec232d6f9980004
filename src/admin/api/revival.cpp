#include "admin/api/revival.h"

#include "envelope/crossing.h"
#include "envelope/header_frame.h"
#include "envelope/stored_job.h"
#include "wire/amqp09/message_codec.h"

namespace koine::admin::api {

Result<void> Revival::make(const Codecs& codecs, const RawMessage& dead, bool keeps_block,
                           bool bypass) {
  message_ = dead;
  headers_.clear();
  if (bypass) headers_.push_back({std::string(envelope::replay_header), {std::string("1")}});
  const std::optional<envelope::Envelope> outline = envelope::outline_of(dead);
  if (!outline || outline->meta.schema_version != envelope::supported_version ||
      (keeps_block && outline->dead_letter))
    return {};

  Message message = codecs.decode(dead);
  std::string unwrapped;
  envelope::unwrap_frame(message, dead.format, unwrapped);
  const bool is_marked = find_field(message.headers, envelope::replay_header) != nullptr;
  const bool has_attempts =
      outline->attempts != 0 || envelope::labels_of_any_binding(message).attempts.value_or(0) != 0;
  // A list's element has no headers but those of its frame.
  const bool is_element = dead.format == Format::Redis;
  if (!outline->dead_letter && !has_attempts && (is_marked == bypass || (bypass && !is_element)))
    return {};

  auto decoded = envelope::decode(message.body);
  if (!decoded) return Failure{"its envelope cannot be read: " + decoded.error().cause};
  decoded->envelope.dead_letter.reset();
  decoded->envelope.attempts = 0;
  const Result<std::string> body = envelope::encode(decoded->envelope);
  if (!body) return Failure{"its envelope cannot be written again: " + body.error().message};
  std::erase_if(message.headers, [](const Field& it) {
    return it.name == envelope::replay_header ||
           (it.name.ends_with("attempts") && envelope::is_projected_header(it.name));
  });
  overlay(message.headers, std::exchange(headers_, {}));

  head_.clear();
  if (is_element) {
    body_ =
        envelope::framed(*body, envelope::read_labels(message, envelope::Binding::Redis).headers);
  } else {
    message.body = body_ = *body;
    envelope::rebind(message, envelope::Binding::RabbitMq);
    amqp09::write_head(head_, message);
    message_.format = Format::Amqp09;
  }
  message_.head = head_.view();
  message_.body = body_;
  return {};
}

}  // namespace koine::admin::api
