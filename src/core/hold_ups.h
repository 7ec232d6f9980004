#pragma once

#include <map>
#include <vector>

#include "core/context.h"
#include "core/finding.h"

namespace koine {

/// How many bytes of messages one diagnosis looks at, besides one message.
inline constexpr std::size_t sample_size_max = mebibyte;

/// Names in `finding` who holds the message, since when, and until when at most.
void blame_holder(const Context& context, const Group& group, const Taken& taken, Finding& finding);

/// Finds what keeps a group's ready messages from its consumers, by asking of the first few the
/// questions that the dispatcher asks. One of these serves one diagnosis.
class HoldUps {
 public:
  HoldUps(const Context& context, bool may_wait) : context_(context), may_wait_(may_wait) {}

  /// Requires: the group has ready messages.
  Answer<void> find(Group& group, std::vector<Finding>& findings);
  /// Whether every message that the last `find` looked at waits for its key.
  [[nodiscard]] bool are_all_blocked() const { return are_all_blocked_; }

 private:
  struct Sample {
    Lane* lane = nullptr;
    Offset offset = 0;
    Entry entry;
  };

  /// How one selection's consumers stand.
  struct Standing {
    std::size_t ready_count = 0;
    /// Of those that are not ready, the one that has been so for longest.
    const Consumer* slowest = nullptr;
    /// A message waits for it.
    bool is_awaited = false;
  };

  void survey(const Group& group);
  Answer<std::vector<Sample>> take_samples(Group& group);
  void examine(const Sample& sample, const StoredMessage& message);
  /// False unless the message waits for its key.
  bool examine_key(const Sample& sample, std::string_view key,
                   std::span<const Selection* const> takers);
  /// `takers` are in the order of their priorities.
  void examine_takers(std::span<const Selection* const> takers);
  /// Counts one more message under the finding, which is new if its cause and detail are.
  Finding& tally(Cause cause, std::string_view detail = {});
  void blame_consumers();

  const Context& context_;
  const bool may_wait_;
  std::size_t sampled_size_ = 0;
  std::uint64_t effort_ = 0;

  // Of the group in hand.
  const Group* group_ = nullptr;
  std::map<const Selection*, Standing> standings_;
  std::vector<Finding> found_;
  bool are_all_blocked_ = false;
};

}  // namespace koine
