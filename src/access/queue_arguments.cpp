#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <vector>

#include "access/arguments.h"

namespace koine {
namespace {

using Applied = Result<void, std::string>;

constexpr std::int64_t ten_years = 315'360'000'000;
constexpr std::uint32_t quorum_delivery_limit = 20;

// The queue types that take an argument.
constexpr unsigned classic = 1U << static_cast<unsigned>(QueueType::Classic);
constexpr unsigned quorum = 1U << static_cast<unsigned>(QueueType::Quorum);
constexpr unsigned stream = 1U << static_cast<unsigned>(QueueType::Stream);

struct Argument {
  std::string_view name;
  unsigned types = 0;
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

template <std::optional<std::string> QueueRules::* Rule>
Applied set_name(const Value& value, QueueSpec& spec) {
  KOINE_TRY(check_text(value, spec));
  if (value.get_if<std::string>()->size() > name_size_max) return std::string("name_too_long");
  spec.rules.*Rule = *value.get_if<std::string>();
  return {};
}

Applied set_expires(const Value& value, QueueSpec& spec) {
  if (value.as_integer() == 0) return std::string("{value_zero,0}");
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
  if (flag == nullptr) return fmt::format("\"expected boolean, got {}\"", type_name(value));
  spec.single_active = *flag;
  return {};
}

Applied set_delivery_limit(const Value& value, QueueSpec& spec) {
  const auto limit = to_integer(value);
  KOINE_TRY(limit);
  // No limit is one that cannot be passed, so that a policy can tell it from none being declared.
  spec.rules.delivery_limit =
      *limit < 0 || *limit > UINT32_MAX ? UINT32_MAX : static_cast<std::uint32_t>(*limit);
  return {};
}

Applied set_max_age(const Value& value, QueueSpec& spec) {
  KOINE_TRY(check_text(value, spec));
  spec.rules.max_age = parse_interval(*value.get_if<std::string>());
  if (!spec.rules.max_age) return std::string("invalid_max_age");
  return {};
}

constexpr std::array arguments{
    Argument{"x-expires", classic | quorum, set_expires},
    Argument{"x-message-ttl", classic | quorum, set_duration<&QueueRules::message_ttl>},
    Argument{"x-dead-letter-exchange", classic | quorum,
             set_name<&QueueRules::dead_letter_exchange>},
    Argument{"x-dead-letter-routing-key", classic | quorum, set_dead_letter_key},
    Argument{"x-max-length", classic | quorum, set_count<&QueueRules::max_messages>},
    Argument{"x-max-length-bytes", classic | quorum | stream, set_count<&QueueRules::max_bytes>},
    Argument{"x-max-priority", classic, set_max_priority},
    Argument{"x-overflow", classic | quorum, set_overflow},
    Argument{"x-single-active-consumer", classic | quorum, set_single_active},
    Argument{"x-delivery-limit", quorum, set_delivery_limit},
    Argument{"x-max-age", stream, set_max_age},
    Argument{"x-qpid-capacity", classic, set_count<&QueueRules::pause_above_bytes>},
    Argument{"x-qpid-flow-resume-capacity", classic, set_count<&QueueRules::resume_at_bytes>},
    // These tune storage and clustering, and change nothing that a client can see here. Every
    // dead letter is at least once.
    Argument{"x-dead-letter-strategy", quorum, check_text},
    Argument{"x-max-in-memory-length", quorum, check_count},
    Argument{"x-max-in-memory-bytes", quorum, check_count},
    Argument{"x-queue-mode", classic, check_text},
    Argument{"x-queue-version", classic, check_count},
    Argument{"x-quorum-initial-group-size", quorum, check_count},
    Argument{"x-initial-cluster-size", stream, check_count},
    Argument{"x-queue-leader-locator", classic | quorum | stream, check_text},
    Argument{"x-stream-max-segment-size-bytes", stream, check_count},
    Argument{"x-stream-filter-size-bytes", stream, check_count},
};

std::optional<QueueType> declared_type(const Table& table) {
  const Value* value = find_field(table, "x-queue-type");
  if (value == nullptr) return QueueType::Classic;
  const auto* name = value->get_if<std::string>();
  if (name == nullptr) return std::nullopt;
  if (*name == "classic") return QueueType::Classic;
  if (*name == "quorum") return QueueType::Quorum;
  if (*name == "stream") return QueueType::Stream;
  return std::nullopt;
}

Result<void, ArgumentFault> apply_type(QueueType type, QueueSpec& spec) {
  if (type == QueueType::Classic) return {};
  if (spec.auto_delete) return ArgumentFault{"invalid property 'auto-delete'"};
  if (spec.exclusive) return ArgumentFault{"invalid property 'exclusive-owner'"};
  if (!spec.durable) return ArgumentFault{"invalid property 'non-durable'"};
  if (type == QueueType::Stream) {
    spec.kind = QueueKind::Log;
    return {};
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

Result<void, ArgumentFault> apply_queue_arguments(QueueSpec& spec) {
  static constexpr std::array type_names{"classic", "quorum", "stream"};
  const std::optional<QueueType> type = declared_type(spec.arguments);
  if (!type) {
    return invalid_argument(
        "x-queue-type",
        fmt::format("\"unsupported queue type '{}'\"",
                    to_text(*find_field(spec.arguments, "x-queue-type")).value_or("")));
  }
  const auto type_index = static_cast<unsigned>(*type);
  for (const Argument& argument : arguments) {
    const Value* value = find_field(spec.arguments, argument.name);
    if (value == nullptr) continue;
    const Applied applied = argument.apply(*value, spec);
    if (!applied) return invalid_argument(argument.name, applied.error());
    if ((argument.types & (1U << type_index)) != 0) continue;
    return ArgumentFault{fmt::format("invalid arg '{}'", argument.name),
                         fmt::format(" of queue type rabbit_{}_queue", type_names[type_index])};
  }
  return apply_type(*type, spec);
}

std::span<const std::string_view> known_queue_arguments() {
  static constexpr auto names = [] {
    std::array<std::string_view, arguments.size()> all;
    std::ranges::transform(arguments, all.begin(), &Argument::name);
    return all;
  }();
  return names;
}

}  // namespace koine
