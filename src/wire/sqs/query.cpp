#include "wire/sqs/query.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/percent.h"

namespace koine::sqs {
namespace {

struct Collection {
  std::string_view flattened_name;
  std::string_view name;
  /// Empty for a list.
  std::string_view key_name;
};

constexpr std::array<Collection, 14> collections{{
    {"SendMessageBatchRequestEntry", "Entries"},
    {"DeleteMessageBatchRequestEntry", "Entries"},
    {"ChangeMessageVisibilityBatchRequestEntry", "Entries"},
    {"AttributeName", "AttributeNames"},
    {"MessageAttributeName", "MessageAttributeNames"},
    {"MessageSystemAttributeName", "MessageSystemAttributeNames"},
    {"AWSAccountId", "AWSAccountIds"},
    {"ActionName", "Actions"},
    {"TagKey", "TagKeys"},
    {"Attribute", "Attributes", "Name"},
    {"MessageAttribute", "MessageAttributes", "Name"},
    {"MessageSystemAttribute", "MessageSystemAttributes", "Name"},
    {"Tag", "Tags", "Key"},
    {"tags", "tags", "Key"},
}};

/// A field on its way down the tree.
struct FlatField {
  /// The part of its name that is being grouped by, and the parts after that.
  std::string_view part;
  std::string_view rest;
  std::string_view value;

  void descend() {
    part = rest.substr(0, rest.find('.'));
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  }
  /// The only item of a collection need not be numbered.
  void descend_to_index() {
    part = {};
    if (!rest.empty() && rest.front() >= '0' && rest.front() <= '9') descend();
  }
};

using Fields = std::span<FlatField>;

/// Shorter parts come first, which puts numbers in order.
std::vector<Fields> grouped_by_part(Fields fields) {
  std::ranges::stable_sort(fields, {},
                           [](const FlatField& it) { return std::pair(it.part.size(), it.part); });
  std::vector<Fields> groups;
  for (std::size_t start = 0, end = 0; start < fields.size(); start = end) {
    while (end < fields.size() && fields[end].part == fields[start].part) ++end;
    groups.push_back(fields.subspan(start, end - start));
  }
  return groups;
}

/// Its functions return false if the tree is too deep or too large.
class TreeBuilder {
 public:
  explicit TreeBuilder(Arena& arena) : arena_(arena) {}

  bool build_object(Fields fields, Node& node, std::size_t depth) {
    for (FlatField& field : fields) field.descend();
    const std::vector<Fields> groups = grouped_by_part(fields);
    Node* member = add_children(node, Node::Kind::Object, groups.size());
    if (member == nullptr || depth >= node_depth_max) return false;
    return std::ranges::all_of(groups,
                               [&](Fields group) { return build_member(group, *member++, depth); });
  }

 private:
  bool build_member(Fields fields, Node& node, std::size_t depth) {
    node.name = fields.front().part;
    const auto* collection = std::ranges::find_if(collections, [&](const Collection& it) {
      return it.flattened_name == node.name || it.name == node.name;
    });
    if (collection == collections.end()) return build_value(fields, node, depth);
    // This is how an empty list is sent.
    if (fields.front().rest.empty() && fields.front().value.empty()) return true;
    node.name = collection->name;
    for (FlatField& field : fields) field.descend_to_index();
    const std::vector<Fields> groups = grouped_by_part(fields);
    const bool is_map = !collection->key_name.empty();
    Node* item = add_children(node, is_map ? Node::Kind::Object : Node::Kind::List, groups.size());
    if (item == nullptr) return false;
    for (const Fields group : groups) {
      if (!build_value(group, *item, depth + 1)) return false;
      if (is_map) *item = entry_of(*item, collection->key_name);
      ++item;
    }
    return true;
  }

  bool build_value(Fields fields, Node& node, std::size_t depth) {
    if (!fields.front().rest.empty()) return build_object(fields, node, depth + 1);
    node.kind = Node::Kind::String;
    node.text = fields.front().value;
    return true;
  }

  static Node entry_of(const Node& pair, std::string_view key_name) {
    const Node* value = pair.find("Value");
    Node entry = value != nullptr ? *value : Node{Node::Kind::String};
    entry.name = pair.text_of(key_name);
    return entry;
  }

  Node* add_children(Node& node, Node::Kind kind, std::size_t count) {
    Node* const children = arena_.add_nodes(count);
    node.kind = kind;
    node.first_child = children;
    node.child_count = count;
    return children;
  }

  Arena& arena_;
};

}  // namespace

OrFault<Node> read_query(ByteView query, ByteView body, Arena& arena) {
  std::vector<FlatField> fields;
  for (ByteView form : {query, body}) {
    while (const std::optional<FormField> field = take_form_field(form)) {
      if (fields.size() == node_count_max) return too_many_parameters();
      fields.push_back({.rest = arena.keep(field->name), .value = arena.keep(field->value)});
    }
  }
  Node root;
  if (!TreeBuilder(arena).build_object(fields, root, 0)) return too_many_parameters();
  return root;
}

bool names_collection(std::string_view name) {
  return std::ranges::find(collections, name, &Collection::name) != collections.end();
}

Fault too_many_parameters() {
  return {FaultKind::MalformedRequest, fmt::format("A request may have {} values, nested {} deep.",
                                                   node_count_max, node_depth_max)};
}

}  // namespace koine::sqs
