#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <initializer_list>

#include "access/arguments.h"
#include "base/check.h"

namespace koine {
namespace {

using Applied = Result<void, std::string>;

constexpr std::int64_t ten_years = 315'360'000'000;
constexpr std::uint32_t quorum_delivery_limit = 20;

constexpr auto classic_arguments = std::to_array<std::string_view>(
    {"x-expires", "x-message-ttl", "x-dead-letter-exchange", "x-dead-letter-routing-key",
     "x-max-length", "x-max-length-bytes", "x-max-priority", "x-overflow", "x-queue-mode",
     "x-queue-version", "x-single-active-consumer", "x-queue-type", "x-queue-leader-locator",
     "x-qpid-capacity", "x-qpid-flow-resume-capacity"});
constexpr auto quorum_arguments = std::to_array<std::string_view>(
    {"x-dead-letter-exchange", "x-dead-letter-routing-key", "x-dead-letter-strategy", "x-expires",
     "x-max-length", "x-max-length-bytes", "x-max-in-memory-length", "x-max-in-memory-bytes",
     "x-overflow", "x-single-active-consumer", "x-queue-type", "x-quorum-initial-group-size",
     "x-delivery-limit", "x-message-ttl", "x-queue-leader-locator"});
constexpr auto stream_arguments = std::to_array<std::string_view>(
    {"x-max-length-bytes", "x-queue-type", "x-max-age", "x-stream-max-segment-size-bytes",
     "x-initial-cluster-size", "x-queue-leader-locator"});

struct Argument {
  std::string_view name;
  Applied (*apply)(const Value&, QueueSpec&) = nullptr;
};

Result<std::int64_t, std::string> to_integer(const Value& value) {
  if (const auto number = value.as_integer()) return *number;
  return fmt::format("\"expected integer, got {}\"", type_name(value));
}

Result<std::int64_t, std::string> to_count(const Value& value) {
  auto number = to_integer(value);
  if (number && *number < 0) return fmt::format("{{value_negative,{}}}", *number);
  return number;
}

template <std::optional<std::uint64_t> QueueRules::* Rule>
Applied set_count(const Value& value, QueueSpec& spec) {
  const auto count = to_count(value);
  KOINE_TRY(count);
  spec.rules.*Rule = *count;
  return {};
}

template <std::optional<Millis> QueueRules::* Rule>
Applied set_duration(const Value& value, QueueSpec& spec) {
  const auto count = to_count(value);
  KOINE_TRY(count);
  if (*count > ten_years) return fmt::format("{{value_too_large,{}}}", *count);
  spec.rules.*Rule = Millis(*count);
  return {};
}

Applied check_text(const Value& value, QueueSpec& /*spec*/) {
  if (value.get_if<std::string>() != nullptr) return {};
  return fmt::format("{{unacceptable_type,{}}}", type_name(value));
}

Applied check_count(const Value& value, QueueSpec& /*spec*/) {
  KOINE_TRY(to_count(value));
  return {};
}

Applied check_positive(const Value& value, QueueSpec& spec) {
  if (value.as_integer() == 0) return std::string("{value_zero,0}");
  return check_count(value, spec);
}

Applied check_word(const Value& value, QueueSpec& spec,
                   std::initializer_list<std::string_view> words, std::string otherwise) {
  KOINE_TRY(check_text(value, spec));
  if (std::ranges::find(words, *value.get_if<std::string>()) != words.end()) return {};
  return otherwise;
}

Applied check_strategy(const Value& value, QueueSpec& spec) {
  return check_word(value, spec, {"at-most-once", "at-least-once"}, "invalid_dlx_strategy");
}

Applied check_locator(const Value& value, QueueSpec& spec) {
  return check_word(value, spec, {"client-local", "balanced", "random", "least-leaders"},
                    "invalid_queue_locator_arg");
}

Applied check_mode(const Value& value, QueueSpec& spec) {
  return check_word(value, spec, {"default", "lazy"},
                    fmt::format("\"unsupported queue mode '{}'\"", to_text(value).value_or("")));
}

Applied check_version(const Value& value, QueueSpec& /*spec*/) {
  const auto version = to_count(value);
  KOINE_TRY(version);
  if (*version == 1 || *version == 2) return {};
  return fmt::format("\"unsupported queue version '{}'\"", *version);
}

template <std::optional<std::string> QueueRules::* Rule>
Applied set_name(const Value& value, QueueSpec& spec) {
  KOINE_TRY(check_text(value, spec));
  if (value.get_if<std::string>()->size() > name_size_max) return std::string("name_too_long");
  spec.rules.*Rule = *value.get_if<std::string>();
  return {};
}

Applied set_expires(const Value& value, QueueSpec& spec) {
  KOINE_TRY(check_positive(value, spec));
  return set_duration<&QueueRules::unused_ttl>(value, spec);
}

Applied set_dead_letter_key(const Value& value, QueueSpec& spec) {
  KOINE_TRY(set_name<&QueueRules::dead_letter_key>(value, spec));
  if (!spec.rules.dead_letter_exchange) return std::string("routing_key_but_no_dlx_defined");
  return {};
}

Applied set_overflow(const Value& value, QueueSpec& spec) {
  KOINE_TRY(check_text(value, spec));
  const std::string& name = *value.get_if<std::string>();
  if (name == "drop-head") spec.rules.overflow = Overflow::DropOldest;
  if (name == "reject-publish") spec.rules.overflow = Overflow::Refuse;
  if (name == "reject-publish-dlx") spec.rules.overflow = Overflow::RefuseAndDeadLetter;
  if (!spec.rules.overflow) return std::string("invalid_overflow");
  return {};
}

Applied set_max_priority(const Value& value, QueueSpec& spec) {
  const auto highest = to_count(value);
  KOINE_TRY(highest);
  if (*highest > UINT8_MAX) return fmt::format("{{max_value_exceeded,{}}}", *highest);
  spec.order = PartitionOrder::Priority;
  spec.partitions = static_cast<std::uint32_t>(*highest + 1);
  return {};
}

Applied set_single_active(const Value& value, QueueSpec& spec) {
  const bool* flag = value.get_if<bool>();
  if (flag == nullptr) return fmt::format("{{unacceptable_type,{}}}", type_name(value));
  spec.single_active = *flag;
  return {};
}

Applied set_delivery_limit(const Value& value, QueueSpec& spec) {
  // RabbitMQ takes anything but a count to mean no limit.
  const std::int64_t limit = value.as_integer().value_or(-1);
  // No limit is one that cannot be passed, so that a policy can tell it from none being declared.
  spec.rules.delivery_limit =
      limit < 0 || limit > UINT32_MAX ? UINT32_MAX : static_cast<std::uint32_t>(limit);
  return {};
}

Applied set_max_age(const Value& value, QueueSpec& spec) {
  KOINE_TRY(check_text(value, spec));
  spec.rules.max_age = parse_interval(*value.get_if<std::string>());
  if (!spec.rules.max_age) return std::string("invalid_max_age");
  return {};
}

constexpr std::array arguments{
    Argument{"x-expires", set_expires},
    Argument{"x-message-ttl", set_duration<&QueueRules::message_ttl>},
    Argument{"x-dead-letter-exchange", set_name<&QueueRules::dead_letter_exchange>},
    Argument{"x-dead-letter-routing-key", set_dead_letter_key},
    Argument{"x-max-length", set_count<&QueueRules::max_messages>},
    Argument{"x-max-length-bytes", set_count<&QueueRules::max_bytes>},
    Argument{"x-max-priority", set_max_priority},
    Argument{"x-overflow", set_overflow},
    Argument{"x-single-active-consumer", set_single_active},
    Argument{"x-delivery-limit", set_delivery_limit},
    Argument{"x-max-age", set_max_age},
    Argument{"x-qpid-capacity", set_count<&QueueRules::pause_above_bytes>},
    Argument{"x-qpid-flow-resume-capacity", set_count<&QueueRules::resume_at_bytes>},
    // These tune storage and clustering, and change nothing that a client can see here. Every
    // dead letter is at least once.
    Argument{"x-dead-letter-strategy", check_strategy},
    Argument{"x-max-in-memory-length", check_count},
    Argument{"x-max-in-memory-bytes", check_count},
    Argument{"x-queue-mode", check_mode},
    Argument{"x-queue-version", check_version},
    Argument{"x-quorum-initial-group-size", check_positive},
    Argument{"x-initial-cluster-size", check_positive},
    Argument{"x-queue-leader-locator", check_locator},
    Argument{"x-stream-max-segment-size-bytes", check_count},
};

std::optional<QueueType> declared_type(const Table& table) {
  const Value* value = find_field(table, "x-queue-type");
  if (value == nullptr) return QueueType::Classic;
  const auto* name = value->get_if<std::string>();
  for (const QueueType type : {QueueType::Classic, QueueType::Quorum, QueueType::Stream}) {
    if (name != nullptr && *name == type_name_of(type)) return type;
  }
  return std::nullopt;
}

Result<void, ArgumentFault> check_filter_size(const Table& table) {
  constexpr std::int64_t size_min = 16;
  const Value* value = find_field(table, "x-stream-filter-size-bytes");
  if (value == nullptr) return {};
  const std::int64_t size = value->as_integer().value_or(0);
  if (size >= size_min && size <= UINT8_MAX) return {};
  return ArgumentFault{"Invalid value for  x-stream-filter-size-bytes", "", ""};
}

Result<void, ArgumentFault> apply_type(QueueType type, QueueSpec& spec) {
  if (type == QueueType::Classic) return {};
  if (spec.auto_delete) return ArgumentFault{"invalid property 'auto-delete'"};
  if (spec.exclusive) return ArgumentFault{"invalid property 'exclusive-owner'"};
  if (!spec.durable) return ArgumentFault{"invalid property 'non-durable'"};
  if (type == QueueType::Stream) {
    spec.kind = QueueKind::Log;
    return check_filter_size(spec.arguments);
  }
  spec.order = PartitionOrder::TwoToOne;
  spec.partitions = 2;
  if (!spec.rules.delivery_limit) spec.rules.delivery_limit = quorum_delivery_limit;
  return {};
}

}  // namespace

QueueType type_of(const QueueSpec& spec) {
  if (spec.kind == QueueKind::Log) return QueueType::Stream;
  return spec.order == PartitionOrder::TwoToOne ? QueueType::Quorum : QueueType::Classic;
}

std::string_view type_name_of(QueueType type) {
  switch (type) {
    case QueueType::Classic: return "classic";
    case QueueType::Quorum: return "quorum";
    case QueueType::Stream: return "stream";
  }
  KOINE_UNREACHABLE();
}

void default_queue_type(QueueSpec& spec, QueueType type) {
  if (type == QueueType::Classic || !spec.durable || spec.exclusive || spec.auto_delete ||
      find_field(spec.arguments, "x-queue-type") != nullptr) {
    return;
  }
  spec.arguments.push_back({"x-queue-type", {std::string(type_name_of(type))}});
}

Result<void, ArgumentFault> apply_queue_arguments(QueueSpec& spec) {
  KOINE_TRY(check_exchange_name(spec.arguments, "x-dead-letter-exchange"));
  const std::optional<QueueType> type = declared_type(spec.arguments);
  if (!type) {
    return invalid_argument(
        "x-queue-type",
        fmt::format("\"unsupported queue type '{}'\"",
                    to_text(*find_field(spec.arguments, "x-queue-type")).value_or("")));
  }
  const std::span<const std::string_view> known = known_queue_arguments(*type);
  for (const Argument& argument : arguments) {
    const Value* value = find_field(spec.arguments, argument.name);
    if (value == nullptr) continue;
    if (std::ranges::find(known, argument.name) == known.end()) {
      return foreign_argument(argument.name, *type);
    }
    const Applied applied = argument.apply(*value, spec);
    if (!applied) return invalid_argument(argument.name, applied.error());
  }
  return apply_type(*type, spec);
}

std::span<const std::string_view> known_queue_arguments(QueueType type) {
  switch (type) {
    case QueueType::Classic: return classic_arguments;
    case QueueType::Quorum: return quorum_arguments;
    case QueueType::Stream: return stream_arguments;
  }
  KOINE_UNREACHABLE();
}

}  // namespace koine
