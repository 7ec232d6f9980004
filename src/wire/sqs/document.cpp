#include "wire/sqs/document.h"

#include <fmt/core.h>
#include <simdjson.h>

#include "wire/sqs/query.h"

namespace koine::sqs {
namespace {

namespace dom = simdjson::dom;

constexpr std::size_t json_capacity_kept = 512 * kibibyte;

std::string literal_text(dom::element element) {
  if (element.is_bool()) return fmt::format("{}", element.get_bool().value_unsafe());
  if (element.is_int64()) return std::to_string(element.get_int64().value_unsafe());
  return fmt::format("{}", element.get_double().value_unsafe());
}

/// False if it is too deep or has too many values.
bool convert(dom::element element, Node& node, Arena& arena, std::size_t depth) {
  dom::object object;
  dom::array array;
  if (element.get(node.text) == simdjson::SUCCESS) {
    node.kind = Node::Kind::String;
    return true;
  }
  const bool is_object = element.get(object) == simdjson::SUCCESS;
  if (!is_object && element.get(array) != simdjson::SUCCESS) {
    if (element.is_null()) return true;
    node.kind = Node::Kind::Literal;
    node.text = arena.keep(literal_text(element));
    return true;
  }
  node.kind = is_object ? Node::Kind::Object : Node::Kind::List;
  node.child_count = is_object ? object.size() : array.size();
  Node* child = arena.add_nodes(node.child_count);
  if (child == nullptr || depth == node_depth_max) return false;
  node.first_child = child;
  if (is_object) {
    for (const auto [name, value] : object) {
      child->name = name;
      if (!convert(value, *child++, arena, depth + 1)) return false;
    }
  } else {
    for (const dom::element item : array) {
      if (!convert(item, *child++, arena, depth + 1)) return false;
    }
  }
  return true;
}

/// So that a value of the wrong type is not taken for a missing one.
OrFault<void> check_types(const Node& parameters) {
  for (const Node& member : parameters.children()) {
    const bool is_collection = member.kind == Node::Kind::List || member.kind == Node::Kind::Object;
    if (member.kind != Node::Kind::Null && is_collection != names_collection(member.name)) {
      return Fault{FaultKind::MalformedRequest,
                   fmt::format("The parameter {} has the wrong type.", excerpt(member.name))};
    }
  }
  return {};
}

}  // namespace

struct Document::Memory {
  dom::parser json;
  Arena arena;
};

Document::Document() : memory_(std::make_unique<Memory>()) {}

Document::~Document() = default;

OrFault<Node> Document::read_json(ByteView text) {
  memory_->arena.clear();
  dom::element root;
  const auto error =
      text.empty() ? simdjson::EMPTY : memory_->json.parse(text.data(), text.size()).get(root);
  if (error != simdjson::SUCCESS) {
    return Fault{FaultKind::MalformedRequest,
                 fmt::format("The JSON cannot be read: {}", simdjson::error_message(error))};
  }
  Node node;
  if (!root.is_object()) return Fault{FaultKind::MalformedRequest, "The JSON is not an object."};
  if (!convert(root, node, memory_->arena, 0)) return too_many_parameters();
  return node;
}

OrFault<Node> Document::read_json_request(ByteView body) {
  const OrFault<Node> parameters = read_json(body.empty() ? "{}" : body);
  KOINE_TRY(parameters);
  KOINE_TRY(check_types(*parameters));
  for (const Node& entry : parameters->children_of("Entries")) KOINE_TRY(check_types(entry));
  return *parameters;
}

OrFault<Node> Document::read_query_request(ByteView query, ByteView body) {
  memory_->arena.clear();
  return read_query(query, body, memory_->arena);
}

void Document::trim() {
  memory_->arena.clear();
  if (memory_->json.capacity() > json_capacity_kept) memory_->json = dom::parser();
}

}  // namespace koine::sqs
