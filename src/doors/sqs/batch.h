#pragma once

#include <functional>

#include "doors/sqs/call.h"

namespace koine::sqs {

/// A batch's entries, once their number and their ids have been checked.
[[nodiscard]] OrFault<std::span<const Node>> entries_of(const Call& call, std::string_view action);

/// Writes the lists of the entries that succeeded and that failed.
class BatchReply {
 public:
  BatchReply(Reply& reply, std::string_view item_name);

  /// `add_members` may be null.
  void add_success(const Node& entry, const std::function<void()>& add_members);
  void add_failure(const Node& entry, Fault fault);
  void finish();

 private:
  Reply& reply_;
  std::vector<std::pair<std::string_view, Fault>> failures_;
};

}  // namespace koine::sqs
