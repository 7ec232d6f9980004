#include "doors/stomp/consumer_headers.h"

#include <algorithm>

#include "base/text.h"

namespace koine::stomp {
namespace {

using Number = std::optional<std::int32_t>;

Result<Number, Refusal> read_number(const Frame& frame, std::string_view name, std::int32_t min) {
  const auto text = frame.find(name);
  if (!text) return Number();
  const Number number = parse_integer<std::int32_t>(*text);
  if (!number || *number < min) {
    return bad_header(name, *text, "a 32-bit integer, at least " + std::to_string(min));
  }
  return number;
}

Result<AckMode, Refusal> read_ack_mode(const Frame& frame) {
  const std::string_view mode = frame.find("ack").value_or("auto");
  if (mode == "auto") return AckMode::Auto;
  if (mode == "client") return AckMode::Client;
  if (mode == "client-individual") return AckMode::ClientIndividual;
  return bad_header("ack", mode, "auto, client or client-individual");
}

Result<Credit, Refusal> read_credit(const Frame& frame) {
  const auto rabbitmq_count = read_number(frame, "prefetch-count", 0);
  KOINE_TRY(rabbitmq_count);
  const auto activemq_count = read_number(frame, "activemq.prefetchSize", -1);
  KOINE_TRY(activemq_count);
  const auto window_size = read_number(frame, "consumer-window-size", -1);
  KOINE_TRY(window_size);

  // 0 is no limit to RabbitMQ. To ActiveMQ and Artemis it is one at a time, and -1 is no limit.
  Credit credit;
  if (*rabbitmq_count > 0) credit.messages = **rabbitmq_count;
  if (*activemq_count > 0) {
    credit.messages = std::min<std::uint64_t>(credit.messages, **activemq_count);
  }
  if (*window_size > 0) credit.bytes = **window_size;
  if (*activemq_count == 0 || *window_size == 0) credit.messages = 1;
  return credit;
}

/// The N of `<prefix>N`.
std::optional<std::uint64_t> number_after(std::string_view prefix, std::string_view text) {
  if (!text.starts_with(prefix)) return std::nullopt;
  return parse_integer<std::uint64_t>(text.substr(prefix.size()));
}

Result<LogStart, Refusal> read_log_start(const Frame& frame) {
  const std::string_view text = frame.find("x-stream-offset").value_or("next");
  if (text == "next") return LogStart{};
  if (text == "first") return LogStart{.kind = LogStart::Kind::AtOffset};
  if (text == "last") return LogStart{.kind = LogStart::Kind::Last};
  if (const auto offset = number_after("offset=", text); offset && *offset <= INT64_MAX) {
    return LogStart{.kind = LogStart::Kind::AtOffset, .offset = *offset};
  }
  if (const auto seconds = number_after("timestamp=", text); seconds && *seconds <= UINT32_MAX) {
    return LogStart{.kind = LogStart::Kind::AtTime,
                    .time = WallTime(std::chrono::seconds(*seconds))};
  }
  return bad_header("x-stream-offset", text, "first, last, next, offset=N or timestamp=SECONDS");
}

Handled read_filter(const Frame& frame, std::string_view name, FilterLanguage language,
                    Filter& filter) {
  const Result<Filter> read =
      Filter::compile({language, std::string(frame.find(name).value_or(""))});
  if (!read) return Refusal{"header " + in_quotes(name) + " is invalid: " + read.error().message};
  if (read->takes_everything()) return {};
  if (!filter.takes_everything())
    return Refusal{"a subscription has a filter or a selector, not both"};
  filter = *read;
  return {};
}

}  // namespace

Handled read_consumer_headers(const Frame& frame, FeedSpec& spec) {
  const auto ack_mode = read_ack_mode(frame);
  KOINE_TRY(ack_mode);
  const auto credit = read_credit(frame);
  KOINE_TRY(credit);
  const auto priority = read_number(frame, "x-priority", std::numeric_limits<std::int32_t>::min());
  KOINE_TRY(priority);
  const auto log_start = read_log_start(frame);
  KOINE_TRY(log_start);
  spec.consumer.log_start = *log_start;
  spec.ack_mode = *ack_mode;
  spec.consumer.credit = *credit;
  spec.consumer.priority = priority->value_or(0);
  spec.consumer.take.group = frame.find("x-group").value_or("");
  KOINE_TRY(read_filter(frame, "filter", FilterLanguage::Expression, spec.consumer.filter));
  return read_filter(frame, "selector", FilterLanguage::Selector, spec.consumer.filter);
}

}  // namespace koine::stomp
