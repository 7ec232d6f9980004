#pragma once

#include <memory>
#include <memory_resource>
#include <vector>

#include "base/bytes.h"
#include "wire/sqs/node.h"

namespace koine::sqs {

inline constexpr std::size_t node_count_max = 16 * 1024;
inline constexpr std::size_t node_depth_max = 16;

/// The memory of one document's nodes. A document of ordinary size allocates nothing.
class Arena {
 public:
  void clear() {
    memory_.release();
    node_count_ = 0;
  }

  /// Null if that would make more than `node_count_max`.
  [[nodiscard]] Node* add_nodes(std::size_t count) {
    node_count_ += count;
    if (node_count_ > node_count_max) return nullptr;
    Node* const nodes = std::pmr::polymorphic_allocator<Node>(&memory_).allocate(count);
    std::uninitialized_default_construct_n(nodes, count);
    return nodes;
  }

  [[nodiscard]] std::string_view keep(std::string_view text) {
    char* const kept = static_cast<char*>(memory_.allocate(text.size(), 1));
    return {kept, text.copy(kept, text.size())};
  }

 private:
  std::vector<char> first_block_ = std::vector<char>(32 * kibibyte);
  std::pmr::monotonic_buffer_resource memory_{first_block_.data(), first_block_.size()};
  std::size_t node_count_ = 0;
};

}  // namespace koine::sqs
