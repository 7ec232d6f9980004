#include "core/topic_matcher.h"

namespace koine {
namespace {

/// The empty key has no words; `a.` has two.
template <typename Visit>
void for_each_word(std::string_view key, Visit visit) {
  if (key.empty()) return;
  for (std::size_t start = 0; start <= key.size();) {
    const std::size_t dot = std::min(key.find('.', start), key.size());
    visit(key.substr(start, dot - start));
    start = dot + 1;
  }
}

}  // namespace

void TopicMatcher::add(Binding& binding) { node_of(binding.key).bindings.push_back(binding); }

void TopicMatcher::remove(Binding& binding) {
  unlist<UnderKey>(binding);
  Node* node = &node_of(binding.key);
  while (node != &root_ && node->bindings.empty() && node->children.empty()) {
    Node* const parent = node->parent;
    if (parent->one_word == node) parent->one_word = nullptr;
    if (parent->any_words == node) parent->any_words = nullptr;
    parent->children.erase(parent->children.find(node->word));
    node = parent;
  }
}

void TopicMatcher::match(std::string_view key, Routable& /*message*/,
                         std::vector<Destination*>& found) {
  ++step_;
  reached_.clear();
  reach(&root_);
  for_each_word(key, [this](std::string_view word) {
    ++step_;
    previous_.swap(reached_);
    reached_.clear();
    for (Node* node : previous_) {
      if (node->parent != nullptr && node->parent->any_words == node) reach(node);
      reach(node->one_word);
      if (const auto child = node->children.find(word); child != node->children.end()) {
        reach(child->second.get());
      }
    }
  });
  for (const Node* node : reached_) {
    for (const Binding& binding : node->bindings) found.push_back(binding.destination);
  }
}

TopicMatcher::Node& TopicMatcher::node_of(std::string_view pattern) {
  Node* node = &root_;
  for_each_word(pattern, [&node](std::string_view word) {
    std::unique_ptr<Node>& child = node->children[std::string(word)];
    if (!child) {
      child = std::make_unique<Node>();
      child->parent = node;
      child->word = word;
      if (word == "*") node->one_word = child.get();
      if (word == "#") node->any_words = child.get();
    }
    node = child.get();
  });
  return *node;
}

void TopicMatcher::reach(Node* node) {
  // A `#` may stand for no word, so reaching a node reaches its `#` child too.
  for (; node != nullptr && node->step != step_; node = node->any_words) {
    node->step = step_;
    reached_.push_back(node);
  }
}

}  // namespace koine
