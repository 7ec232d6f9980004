#include "access/equivalence.h"

#include <algorithm>

namespace koine {
namespace {

bool has_same_argument(std::string_view name, const Table& one, const Table& other) {
  const Value* first = find_field(one, name);
  const Value* second = find_field(other, name);
  return first != nullptr && second != nullptr ? equivalent(*first, *second) : first == second;
}

}  // namespace

std::string_view difference(const QueueSpec& wanted, const QueueSpec& found) {
  // Whoever made an implicit queue had no say in its flags or type, so a plain one will do.
  const bool is_plain =
      wanted.kind == QueueKind::Work && !wanted.exclusive && !wanted.auto_delete &&
      std::ranges::all_of(wanted.arguments, [](auto& it) { return it.name == "x-queue-type"; });
  if (found.implicit && is_plain) return {};
  if (wanted.kind != found.kind || type_of(wanted) != type_of(found)) return "type";
  if (wanted.durable != found.durable) return "durable";
  if (wanted.exclusive != found.exclusive) return "exclusive";
  if (wanted.auto_delete != found.auto_delete) return "auto_delete";
  for (const std::string_view name : known_queue_arguments(type_of(wanted))) {
    // A classic queue need not name its type.
    if (name == "x-queue-type") continue;
    if (!has_same_argument(name, wanted.arguments, found.arguments)) return name;
  }
  return {};
}

std::string_view difference(const ExchangeSpec& wanted, const ExchangeSpec& found) {
  if (wanted.type != found.type || wanted.delays != found.delays) return "type";
  if (wanted.durable != found.durable) return "durable";
  if (wanted.auto_delete != found.auto_delete) return "auto_delete";
  if (wanted.internal != found.internal) return "internal";
  for (const std::string_view name : {"alternate-exchange", "hash-header", "hash-property"}) {
    if (!has_same_argument(name, wanted.arguments, found.arguments)) return name;
  }
  return {};
}

}  // namespace koine
