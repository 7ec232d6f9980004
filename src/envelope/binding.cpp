#include "envelope/binding.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"
#include "message/text_headers.h"

namespace koine::envelope {
namespace {

/// The header in which a binding carries each field, if it does.
struct HeaderNames {
  std::string_view job;
  std::string_view trace_id;
  std::string_view id;
  std::string_view version;
  std::string_view lang;
  std::string_view created_at;
  std::string_view attempts;
  std::string_view application;
  bool has_numbers = false;
};

constexpr HeaderNames header_names(Binding binding) {
  switch (binding) {
    case Binding::Memory: return {.attempts = "bq-attempts"};
    case Binding::Redis: return {};
    case Binding::RabbitMq:
      return {.version = "x-schema-version",
              .lang = "x-source-lang",
              .attempts = "x-attempts",
              .has_numbers = true};
    case Binding::Sqs:
      return {"bq-job",
              "bq-trace-id",
              "bq-message-id",
              "bq-schema-version",
              "bq-source-lang",
              "bq-created-at",
              {},
              {},
              true};
    case Binding::ServiceBus:
      return {.version = "bq-schema-version",
              .lang = "bq-source-lang",
              .created_at = "bq-created-at",
              .has_numbers = true};
    case Binding::Pulsar:
    case Binding::Kafka:
      return {"bq-job", "bq-trace-id", "bq-message-id", "bq-schema-version", "bq-source-lang",
              {},       "bq-attempts"};
    case Binding::Artemis:
    case Binding::Stomp:
      return {.version = "bq_schema_version",
              .lang = "bq_source_lang",
              .attempts = "bq_attempts",
              .application = "bq_app_id"};
  }
  KOINE_UNREACHABLE();
}

/// Text, whether it came as a string or as bytes.
const std::string* text_of(const Value& value) {
  if (const auto* binary = value.get_if<Binary>()) return &binary->bytes;
  return value.get_if<std::string>();
}

/// Only digits count, within 32 bits.
std::optional<std::int64_t> count_of(const Value& value) {
  const std::string* text = text_of(value);
  std::optional<std::int64_t> count = value.as_integer();
  if (text != nullptr) count = parse_integer<std::uint32_t>(*text);
  return count && *count >= 0 && std::in_range<std::int32_t>(*count) ? count : std::nullopt;
}

Value number_value(std::int64_t number, const HeaderNames& names) {
  if (!names.has_numbers) return {std::to_string(number)};
  if (std::in_range<std::int32_t>(number)) return {static_cast<std::int32_t>(number)};
  return {number};
}

/// A version keeps its verdict in any binding: only a plain integer changes type.
Value version_value(const Value& version, const HeaderNames& names) {
  if (const std::optional<std::int64_t> number = version.as_integer())
    return number_value(*number, names);
  const std::string* text = text_of(version);
  if (text == nullptr) {
    // As text, a float of 1 would pass the gate.
    const std::string shown = to_text(version).value_or("unknown");
    return {shown == "1" ? "1.0" : shown};
  }
  const std::optional<std::int64_t> number = parse_integer<std::int64_t>(*text);
  return number && std::to_string(*number) == *text ? number_value(*number, names) : Value{*text};
}

/// A property of AMQP 0-9-1 holds no more than this. The body has the whole text in any case.
constexpr std::size_t property_size_max = 255;

void set_property(std::optional<std::string>& property, std::string_view text) {
  if (!text.empty() && text.size() <= property_size_max) property = text;
}

void project_properties(Message& message, const Envelope& envelope, Binding binding) {
  const auto is_any = [binding](auto... bindings) { return ((binding == bindings) || ...); };
  using enum Binding;
  if (is_any(RabbitMq, ServiceBus, Artemis)) set_property(message.type, envelope.job);
  if (is_any(RabbitMq, ServiceBus, Artemis, Stomp)) {
    set_property(message.correlation_id, envelope.trace_id);
    message.content_type = "application/json";
  }
  if (is_any(RabbitMq, ServiceBus)) set_property(message.message_id, envelope.meta.id);
  if (is_any(RabbitMq, Kafka, Artemis) && envelope.meta.created_at) {
    if (const auto created = as_timestamp(*envelope.meta.created_at)) message.timestamp = created;
  }
  if (binding == RabbitMq) {
    message.content_encoding = "utf-8";
    message.app_id = application_id;
  }
}

Table binding_headers(const Envelope& envelope, const Labels& labels, const HeaderNames& names) {
  Table headers;
  const auto add = [&](std::string_view name, Value value) {
    if (!name.empty()) headers.push_back({std::string(name), std::move(value)});
  };
  const auto add_text = [&](std::string_view name, std::string_view text) {
    if (!name.empty() && !text.empty()) add(name, {std::string(text)});
  };
  const auto add_number = [&](std::string_view name, std::optional<std::int64_t> number) {
    if (!name.empty() && number) add(name, number_value(*number, names));
  };
  const bool is_envelope = !envelope.job.empty();
  add_text(names.job, labels.route.value_or(envelope.job));
  add_text(names.trace_id, envelope.trace_id);
  add_text(names.id, envelope.meta.id);
  if (labels.version)
    add(names.version, version_value(*labels.version, names));
  else
    add_number(names.version, envelope.meta.schema_version);
  add_text(names.lang, envelope.meta.lang);
  add_number(names.created_at, envelope.meta.created_at);
  if (is_envelope || labels.attempts)
    add_number(names.attempts, labels.attempts.value_or(envelope.attempts));
  if (is_envelope) add_text(names.application, application_id);
  return headers;
}

}  // namespace

bool is_projected_header(std::string_view name) {
  static constexpr std::array names{
      "bq-job",         "bq-trace-id",   "bq-message-id", "bq-schema-version",
      "bq-source-lang", "bq-created-at", "bq-attempts",   "bq_schema_version",
      "bq_source_lang", "bq_attempts",   "bq_app_id",     "x-schema-version",
      "x-source-lang",  "x-attempts"};
  return std::ranges::find(names, name) != names.end();
}

bool is_binding_header(std::string_view name) {
  return is_projected_header(name) || name == delay_header || name == "bq_delay" ||
         name == "bq-original-topic";
}

Labels read_labels(const Message& message, Binding binding) {
  const HeaderNames names = header_names(binding);
  Labels labels;
  for (const auto& [name, value] : message.headers) {
    if (name.empty() || value.get_if<Value::Null>() != nullptr) continue;
    const std::string* text = text_of(value);
    if (name == names.version) {
      if (text == nullptr || !is_blank(*text)) labels.version = value;
    } else if (name == names.attempts) {
      labels.attempts = count_of(value);
    } else if (text == nullptr || text->empty()) {
      continue;
    } else if (name == names.job) {
      if (!is_blank(*text)) labels.route = trimmed(*text);
    } else if (!is_binding_header(name)) {
      labels.headers.emplace(name, *text);
    }
  }
  return labels;
}

void project(Message& message, const Envelope* envelope, const Labels& labels, Binding binding) {
  static const Envelope none;
  if (envelope != nullptr) project_properties(message, *envelope, binding);
  const Table bound =
      binding_headers(envelope != nullptr ? *envelope : none, labels, header_names(binding));
  Table headers = bound;
  for (const auto& [name, text] : labels.headers) {
    if (!name.empty() && !text.empty() && find_field(bound, name) == nullptr)
      headers.push_back({name, {text}});
  }
  for (Field& field : message.headers) {
    const bool is_replaced =
        find_field(bound, field.name) != nullptr || labels.headers.contains(field.name);
    if (!is_replaced) headers.push_back(std::move(field));
  }
  message.headers = std::move(headers);
}

bool is_gated(const Labels& labels, Binding binding) {
  if (!labels.version || binding == Binding::RabbitMq) return false;
  const std::string* text = text_of(*labels.version);
  return text != nullptr ? *text != "1" : labels.version->as_integer() != supported_version;
}

std::int64_t reconcile_attempts(std::int64_t in_body, const Labels& labels,
                                std::int64_t redeliveries, Binding binding) {
  switch (binding) {
    case Binding::Memory:
    case Binding::Redis:
    case Binding::RabbitMq: return in_body;
    case Binding::Sqs:
    case Binding::ServiceBus: return std::max(in_body, redeliveries);
    case Binding::Pulsar: return std::max(labels.attempts.value_or(in_body), redeliveries);
    case Binding::Kafka: return labels.attempts.value_or(in_body);
    case Binding::Artemis:
    case Binding::Stomp:
      // A retry over STOMP may raise the header alone.
      return std::max({in_body, labels.attempts.value_or(0), redeliveries});
  }
  KOINE_UNREACHABLE();
}

std::string dead_letter_queue(std::string_view queue, std::string_view suffix, Binding binding) {
  constexpr std::string_view fifo = ".fifo";
  const bool is_sqs = binding == Binding::Sqs;
  if (suffix.empty()) suffix = is_sqs ? "-dlq" : ".dlq";
  const std::size_t end = queue.size() - (is_sqs && queue.ends_with(fifo) ? fifo.size() : 0);
  return fmt::format("{}{}{}", queue.substr(0, end), suffix, queue.substr(end));
}

}  // namespace koine::envelope
