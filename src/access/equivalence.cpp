#include "access/equivalence.h"

namespace koine {
namespace {

bool has_same_argument(std::string_view name, const Table& one, const Table& other) {
  const Value* first = find_field(one, name);
  const Value* second = find_field(other, name);
  return first != nullptr && second != nullptr ? equivalent(*first, *second) : first == second;
}

}  // namespace

std::string_view difference(const QueueSpec& one, const QueueSpec& other) {
  if (one.kind != other.kind || type_of(one) != type_of(other)) return "type";
  if (one.durable != other.durable) return "durable";
  if (one.exclusive != other.exclusive) return "exclusive";
  if (one.auto_delete != other.auto_delete) return "auto_delete";
  for (const std::string_view name : known_queue_arguments(type_of(one))) {
    // A classic queue need not name its type.
    if (name == "x-queue-type") continue;
    if (!has_same_argument(name, one.arguments, other.arguments)) return name;
  }
  return {};
}

std::string_view difference(const ExchangeSpec& one, const ExchangeSpec& other) {
  if (one.type != other.type || one.delays != other.delays) return "type";
  if (one.durable != other.durable) return "durable";
  if (one.auto_delete != other.auto_delete) return "auto_delete";
  if (one.internal != other.internal) return "internal";
  for (const std::string_view name : {"alternate-exchange", "hash-header", "hash-property"}) {
    if (!has_same_argument(name, one.arguments, other.arguments)) return name;
  }
  return {};
}

}  // namespace koine
