#include "envelope/crossing.h"

#include <algorithm>
#include <iterator>

#include "envelope/header_frame.h"

namespace koine::envelope {
namespace {

/// Other JSON may have a `job` too, as Laravel's own payloads do, so the version must be there.
std::optional<Envelope> envelope_in(ByteView body) {
  if (!trimmed(body).starts_with('{') || body.find(R"("schema_version")") == ByteView::npos)
    return std::nullopt;
  Result<Decoded, Poison> decoded = decode(body, Extent::Outline);
  if (!decoded || !decoded->envelope.meta.schema_version) return std::nullopt;
  return std::move(decoded->envelope);
}

bool names_a_version(const Message& message) {
  return std::ranges::any_of(message.headers, [](const Field& header) {
    return header.name == "bq-schema-version" || header.name == "bq_schema_version";
  });
}

void unproject(Message& message, const Envelope& envelope) {
  const auto clear_if = [](std::optional<std::string>& property, std::string_view projected) {
    if (property == projected) property.reset();
  };
  clear_if(message.type, envelope.job);
  clear_if(message.correlation_id, envelope.trace_id);
  clear_if(message.message_id, envelope.meta.id);
  clear_if(message.content_encoding, "utf-8");
  // AMQP 1.0 would show it as a group, and so give every job to one consumer.
  clear_if(message.app_id, application_id);
  std::erase_if(message.headers, [](const Field& header) {
    return is_projected_header(header.name) || header.name == jms_type_annotation;
  });
}

}  // namespace

Labels labels_of_any_binding(const Message& message) {
  Message projected;
  std::ranges::copy_if(message.headers, std::back_inserter(projected.headers),
                       [](const Field& header) { return is_projected_header(header.name); });
  Labels found;
  // These three between them have every name under which a label travels.
  for (const Binding binding : {Binding::Kafka, Binding::Artemis, Binding::RabbitMq}) {
    Labels labels = read_labels(projected, binding);
    if (!found.version) found.version = std::move(labels.version);
    if (!found.attempts) found.attempts = labels.attempts;
    if (!found.route) found.route = std::move(labels.route);
  }
  return found;
}

void unwrap_frame(Message& message, Format origin, std::string& storage) {
  std::string().swap(storage);
  std::optional<HeaderFrame> frame =
      origin == Format::Redis ? unframed(message.body) : std::nullopt;
  if (!frame) return;
  message.body = storage = std::move(frame->body);
  for (auto& [name, text] : frame->headers) message.headers.push_back({name, {std::move(text)}});
}

bool rebind(Message& message, Binding to) {
  const std::optional<Envelope> envelope = envelope_in(message.body);
  if (!envelope && !names_a_version(message)) return false;
  const Labels labels = labels_of_any_binding(message);
  if (envelope) {
    unproject(message, *envelope);
    message.body_kind = BodyKind::Text;
  }
  project(message, envelope ? &*envelope : nullptr, labels, to);
  return envelope.has_value();
}

}  // namespace koine::envelope
