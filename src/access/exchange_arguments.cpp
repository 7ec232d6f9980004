#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "access/arguments.h"

namespace koine {
namespace {

constexpr std::string_view delayed_type = "x-delayed-message";

struct TypeName {
  std::string_view name;
  ExchangeType type;
};

constexpr std::array<TypeName, 6> type_names{{{"direct", ExchangeType::Direct},
                                              {"fanout", ExchangeType::Fanout},
                                              {"topic", ExchangeType::Topic},
                                              {"headers", ExchangeType::Headers},
                                              {"regexp", ExchangeType::Pattern},
                                              {"x-consistent-hash", ExchangeType::ConsistentHash}}};

std::optional<ExchangeType> find_type(std::string_view name) {
  const auto* found = std::ranges::find(type_names, name, &TypeName::name);
  if (found == type_names.end()) return std::nullopt;
  return found->type;
}

Result<std::optional<std::string>, ArgumentFault> text_of(const Table& arguments,
                                                          std::string_view name) {
  const Value* value = find_field(arguments, name);
  if (value == nullptr) return std::nullopt;
  if (const auto* text = value->get_if<std::string>()) return *text;
  return invalid_argument(name, fmt::format("{{unacceptable_type,{}}}", type_name(*value)));
}

Result<void, ArgumentFault> apply_hash_source(ExchangeSpec& spec) {
  const auto header = text_of(spec.arguments, "hash-header");
  const auto property = text_of(spec.arguments, "hash-property");
  KOINE_TRY(header);
  KOINE_TRY(property);
  if (*header && *property) {
    return invalid_argument("hash-header", "hash-header and hash-property are mutually exclusive");
  }
  if (*header) spec.hash_source = HashSource::Header;
  spec.hash_header = header->value_or("");
  if (!*property) return {};
  if (*property == "message_id") spec.hash_source = HashSource::MessageId;
  if (*property == "correlation_id") spec.hash_source = HashSource::CorrelationId;
  if (*property == "timestamp") spec.hash_source = HashSource::Timestamp;
  if (spec.hash_source != HashSource::Key) return {};
  return invalid_argument("hash-property", "expected message_id, correlation_id or timestamp");
}

}  // namespace

bool is_exchange_type(std::string_view type) { return type == delayed_type || find_type(type); }

std::string_view type_name_of(const ExchangeSpec& spec) {
  return spec.delays ? delayed_type
                     : std::ranges::find(type_names, spec.type, &TypeName::type)->name;
}

Result<void, ArgumentFault> apply_exchange_arguments(std::string_view type, ExchangeSpec& spec) {
  spec.delays = type == delayed_type;
  std::optional<ExchangeType> routing = find_type(type);
  if (spec.delays) {
    const auto name = text_of(spec.arguments, "x-delayed-type");
    KOINE_TRY(name);
    routing = find_type(name->value_or(""));
    if (!routing) return invalid_argument("x-delayed-type", "must be an existing exchange type");
  }
  if (!routing) return ArgumentFault{fmt::format("unknown exchange type '{}'", type)};
  spec.type = *routing;
  KOINE_TRY(check_exchange_name(spec.arguments, "alternate-exchange"));
  const auto alternate = text_of(spec.arguments, "alternate-exchange");
  KOINE_TRY(alternate);
  spec.alternate = *alternate;
  if (spec.type == ExchangeType::ConsistentHash) return apply_hash_source(spec);
  return {};
}

}  // namespace koine
