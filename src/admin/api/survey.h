#pragma once

#include <set>
#include <vector>

#include "admin/calls/call.h"
#include "admin/calls/depth.h"

namespace koine::admin::api {

/// One pass, in slices, over the queues of a host that the user may see.
class Survey {
 public:
  struct Row {
    /// The queue may have gone since.
    Id id = 0;
    std::string name;
    std::uint64_t backlog = 0;
    double rate = 0;
  };

  /// Waits until it is finished.
  Handled<> go_on(const Call& call, const Visit& visit);

  /// By its name, or because another queue's rules lead to it.
  [[nodiscard]] bool takes_dead_letters(const Queue& queue) const;

  std::vector<Row> rows;
  Depth depth;

 private:
  std::optional<Id> next_ = 0;
  std::set<std::string, std::less<>> dead_letter_queues_;
  std::set<std::string, std::less<>> dead_letter_exchanges_;
};

}  // namespace koine::admin::api
