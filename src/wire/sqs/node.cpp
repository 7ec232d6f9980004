#include "wire/sqs/node.h"

#include <fmt/core.h>

#include "base/text.h"
#include "wire/sqs/characters.h"

namespace koine::sqs {
namespace {

void append_json(Buffer& out, const Node& node) {
  switch (node.kind) {
    case Node::Kind::Null: out.append("null"); return;
    case Node::Kind::String: append_json_string(out, node.text); return;
    case Node::Kind::Literal: out.append(node.text); return;
    case Node::Kind::List:
    case Node::Kind::Object: break;
  }
  const bool is_object = node.kind == Node::Kind::Object;
  out.put(is_object ? '{' : '[');
  for (const Node& child : node.children()) {
    if (&child != node.first_child) out.put(',');
    if (is_object) {
      append_json_string(out, child.name);
      out.put(':');
    }
    append_json(out, child);
  }
  out.put(is_object ? '}' : ']');
}

}  // namespace

const Node* Node::find(std::string_view member) const {
  for (const Node& child : children()) {
    if (child.name == member && child.kind != Kind::Null) return &child;
  }
  return nullptr;
}

std::string_view Node::text_of(std::string_view member) const {
  const Node* found = find(member);
  return found != nullptr ? found->text : std::string_view();
}

std::span<const Node> Node::children_of(std::string_view member) const {
  const Node* found = find(member);
  return found != nullptr ? found->children() : std::span<const Node>();
}

OrFault<std::string_view> Node::required(std::string_view member) const {
  const std::string_view found = text_of(member);
  if (found.empty()) return missing_parameter(member);
  return found;
}

OrFault<std::optional<std::int64_t>> Node::integer(std::string_view member, std::int64_t min,
                                                   std::int64_t max) const {
  const Node* found = find(member);
  if (found == nullptr) return std::nullopt;
  const auto number = parse_integer<std::int64_t>(found->text);
  if (number && *number >= min && *number <= max) return number;
  return invalid_parameter(member, found->text,
                           fmt::format("Must be between {} and {}, if provided.", min, max));
}

std::string to_json(const Node& node) {
  Buffer out;
  append_json(out, node);
  return std::string(out.view());
}

}  // namespace koine::sqs
