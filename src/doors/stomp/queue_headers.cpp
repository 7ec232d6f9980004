#include "doors/stomp/queue_headers.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "doors/stomp/destinations.h"

namespace koine::stomp {
namespace {

enum class Type : std::uint8_t { Integer, Text, Flag };

struct Argument {
  std::string_view name;
  Type type;
};

constexpr auto known_arguments = std::to_array<Argument>({
    {"x-dead-letter-exchange", Type::Text},
    {"x-dead-letter-routing-key", Type::Text},
    {"x-delivery-limit", Type::Integer},
    {"x-expires", Type::Integer},
    {"x-max-age", Type::Text},
    {"x-max-length", Type::Integer},
    {"x-max-length-bytes", Type::Integer},
    {"x-max-priority", Type::Integer},
    {"x-message-ttl", Type::Integer},
    {"x-overflow", Type::Text},
    {"x-queue-type", Type::Text},
    {"x-single-active-consumer", Type::Flag},
    {"x-stream-filter-size-bytes", Type::Integer},
    {"x-stream-max-segment-size-bytes", Type::Integer},
});

Result<Value, Refusal> to_value(const Frame& frame, const Argument& argument,
                                std::string_view text) {
  if (argument.type == Type::Text) return Value{std::string(text)};
  if (argument.type == Type::Flag) {
    bool flag = false;
    KOINE_TRY(read_flag(frame, argument.name, flag));
    return Value{flag};
  }
  const auto number = parse_integer<std::int64_t>(text);
  if (!number) return bad_header(argument.name, text, "an integer");
  return Value{*number};
}

std::string in_words(const Value* value) {
  return value == nullptr ? "none" : in_quotes(to_text(*value).value_or("..."));
}

}  // namespace

bool has_queue_arguments(const Frame& frame) {
  return std::ranges::any_of(frame.headers, [](const Header& header) {
    return header.name.starts_with("x-") &&
           std::ranges::find(known_arguments, header.name, &Argument::name) !=
               known_arguments.end();
  });
}

Result<Table, Refusal> read_queue_arguments(const Frame& frame) {
  Table arguments;
  for (const Argument& argument : known_arguments) {
    const auto text = frame.find(argument.name);
    if (!text) continue;
    const auto value = to_value(frame, argument, *text);
    KOINE_TRY(value);
    arguments.push_back({std::string(argument.name), *value});
  }
  return arguments;
}

Handled require_arguments(const Table& arguments, std::string_view queue, const QueueSpec& spec) {
  const Value default_type{std::string("classic")};
  for (const auto& [name, value] : arguments) {
    const Value* current = find_field(spec.arguments, name);
    if (current == nullptr && name == "x-queue-type") current = &default_type;
    if (current != nullptr && equivalent(value, *current)) continue;
    return Refusal{fmt::format("inequivalent arg '{}' for queue {}: received {} but current is {}",
                               name, in_quotes(queue), in_words(&value), in_words(current))};
  }
  return {};
}

}  // namespace koine::stomp
