#include "access/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"

namespace koine {
namespace {

using namespace std::chrono_literals;

Result<LogStart, ArgumentFault> to_log_start(const Value& value, WallTime now) {
  if (const auto offset = value.as_integer()) {
    return LogStart{.kind = LogStart::Kind::AtOffset,
                    .offset = static_cast<Offset>(std::max<std::int64_t>(*offset, 0))};
  }
  if (const auto* time = value.get_if<WallTime>()) {
    return LogStart{.kind = LogStart::Kind::AtTime, .time = *time};
  }
  if (const auto* text = value.get_if<std::string>()) {
    if (*text == "first") return LogStart{.kind = LogStart::Kind::AtOffset};
    if (*text == "last") return LogStart{.kind = LogStart::Kind::Last};
    if (*text == "next") return LogStart{};
    if (const auto age = parse_interval(*text)) {
      return LogStart{.kind = LogStart::Kind::AtTime, .time = now - *age};
    }
  }
  return invalid_argument("x-stream-offset",
                          fmt::format("{{invalid_stream_offset_arg,{{{},{}}}}}", type_name(value),
                                      to_text(value).value_or("")));
}

/// Null if it is not there.
Result<const std::string*, ArgumentFault> text_argument(const Table& arguments,
                                                        std::string_view name) {
  const Value* value = find_field(arguments, name);
  const std::string* text = value != nullptr ? value->get_if<std::string>() : nullptr;
  if (value == nullptr || text != nullptr) return text;
  return invalid_argument(name, fmt::format("expected a string, got {}", type_name(*value)));
}

Result<void, ArgumentFault> apply_filter(const Table& arguments, std::string_view name,
                                         FilterLanguage language, ConsumerSpec& spec) {
  const auto text = text_argument(arguments, name);
  KOINE_TRY(text);
  if (*text == nullptr) return {};
  const Result<Filter> filter = Filter::compile({language, **text});
  if (!filter) return invalid_argument(name, filter.error().message);
  if (filter->takes_everything()) return {};
  if (!spec.filter.takes_everything()) {
    return invalid_argument(name, "a consumer has x-filter or x-selector, not both");
  }
  spec.filter = *filter;
  return {};
}

}  // namespace

ArgumentFault invalid_argument(std::string_view name, std::string_view reason) {
  return {fmt::format("invalid arg '{}'", name), fmt::format(": {}", reason)};
}

ArgumentFault foreign_argument(std::string_view name, QueueType type) {
  return {fmt::format("invalid arg '{}'", name),
          fmt::format(" of queue type rabbit_{}_queue", type_name_of(type))};
}

Result<void, ArgumentFault> check_exchange_name(const Table& arguments, std::string_view name) {
  const Value* value = find_field(arguments, name);
  if (value == nullptr || value->get_if<std::string>() != nullptr) return {};
  return ArgumentFault{fmt::format("invalid type '{}' for arg '{}'", type_name(*value), name), "",
                       " in "};
}

Result<void, ArgumentFault> apply_consumer_arguments(const Table& arguments, QueueType type,
                                                     WallTime now, ConsumerSpec& spec) {
  const std::string_view foreign = type == QueueType::Stream ? "x-priority" : "x-stream-offset";
  if (find_field(arguments, foreign) != nullptr) return foreign_argument(foreign, type);
  if (const Value* priority = find_field(arguments, "x-priority")) {
    const std::optional<std::int64_t> number = priority->as_integer();
    if (!number) {
      return invalid_argument("x-priority",
                              fmt::format("\"expected integer, got {}\"", type_name(*priority)));
    }
    spec.priority =
        static_cast<std::int32_t>(std::clamp<std::int64_t>(*number, INT32_MIN, INT32_MAX));
  }
  if (const Value* offset = find_field(arguments, "x-stream-offset")) {
    const auto start = to_log_start(*offset, now);
    KOINE_TRY(start);
    spec.log_start = *start;
  }
  if (find_field(arguments, "x-stream-filter") != nullptr) {
    return invalid_argument("x-stream-filter", "stream filters are not supported");
  }
  const auto group = text_argument(arguments, "x-group");
  KOINE_TRY(group);
  if (*group != nullptr) spec.take.group = **group;
  KOINE_TRY(apply_filter(arguments, "x-filter", FilterLanguage::Expression, spec));
  return apply_filter(arguments, "x-selector", FilterLanguage::Selector, spec);
}

std::optional<Millis> parse_interval(std::string_view text) {
  static constexpr std::array<std::pair<char, Millis>, 6> units{
      {{'Y', 365 * 24h}, {'M', 30 * 24h}, {'D', 24h}, {'h', 1h}, {'m', 1min}, {'s', 1s}}};
  if (text.empty()) return std::nullopt;
  const auto* unit = std::ranges::find(units, text.back(), &std::pair<char, Millis>::first);
  const auto count = parse_integer<std::int64_t>(text.substr(0, text.size() - 1));
  if (unit == units.end() || !count || *count <= 0) return std::nullopt;
  return *count > duration_max / unit->second ? duration_max : *count * unit->second;
}

}  // namespace koine
