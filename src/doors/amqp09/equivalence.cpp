#include "doors/amqp09/equivalence.h"

#include "wire/amqp09/field_table.h"

namespace koine::amqp09 {
namespace {

Refusal inequivalent(std::string_view field, std::string_view received, std::string_view current,
                     std::string_view object) {
  return channel_error(ReplyCode::PreconditionFailed,
                       "inequivalent arg '{}' for {}: received {} but current is {}", field, object,
                       received, current);
}

std::string in_words(const Value* value, bool with_type) {
  if (value == nullptr) return "none";
  const std::string text = to_text(*value).value_or("...");
  if (!with_type) return fmt::format("'{}'", text);
  return fmt::format("the value '{}' of type '{}'", text, type_name(*value));
}

}  // namespace

Verdict require_same(std::string_view field, std::string_view received, std::string_view current,
                     std::string_view object) {
  if (received == current) return {};
  return inequivalent(field, fmt::format("'{}'", received), fmt::format("'{}'", current), object);
}

Verdict require_same_flag(std::string_view field, bool received, bool current,
                          std::string_view object) {
  return require_same(field, received ? "true" : "false", current ? "true" : "false", object);
}

Verdict require_same_argument(std::string_view name, const Table& received, const Table& current,
                              std::string_view object) {
  const Value* now = find_field(received, name);
  const Value* before = find_field(current, name);
  const bool has_both = now != nullptr && before != nullptr;
  if (has_both ? equivalent(*now, *before) : now == before) return {};
  const bool same_type = has_both && (now->data.index() == before->data.index() ||
                                      (now->as_integer() && before->as_integer()));
  return inequivalent(name, in_words(now, !same_type), in_words(before, !same_type), object);
}

}  // namespace koine::amqp09
