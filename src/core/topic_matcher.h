#pragma once

#include "base/string_map.h"
#include "core/matcher.h"

namespace koine {

/// Keys are words between dots. In a binding, `*` stands for one word and `#` for any number.
/// All patterns are followed at once, so no mix of `#` can make a match take exponential time.
class TopicMatcher final : public Matcher {
 public:
  void add(Binding& binding) override;
  void remove(Binding& binding) override;
  void match(std::string_view key, Routable& message, std::vector<Destination*>& found) override;

 private:
  struct Node {
    Node* parent = nullptr;
    std::string word;
    StringMap<std::unique_ptr<Node>> children;
    /// Two of the children, at hand.
    Node* one_word = nullptr;
    Node* any_words = nullptr;
    BindingsUnderKey bindings;
    std::uint64_t step = 0;
  };

  Node& node_of(std::string_view pattern);
  void reach(Node* node);

  Node root_;
  std::uint64_t step_ = 0;
  std::vector<Node*> reached_;
  std::vector<Node*> previous_;
};

}  // namespace koine
