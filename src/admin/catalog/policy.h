#pragma once

#include <span>
#include <vector>

#include "access/name_pattern.h"
#include "core/bounds.h"

namespace koine {

/// Rules for the queues and exchanges whose names match: RabbitMQ's, and Koine's own.
struct Policy {
  enum class Scope : std::uint8_t { All, Exchanges, Queues, ClassicQueues, QuorumQueues, Streams };

  /// In the order of the enumerators.
  [[nodiscard]] static std::vector<std::string_view> scope_names() {
    return {"all", "exchanges", "queues", "classic_queues", "quorum_queues", "streams"};
  }

  Result<void> set_pattern(const std::string& text);
  /// Requires: it has a pattern.
  [[nodiscard]] bool applies_to(std::string_view object_name, Scope object) const;

  std::string name;
  std::string host = "/";
  /// It holds beside the ordinary policy that matches, and can only tighten that one's limits.
  bool is_operator = false;
  std::string pattern_text;
  std::optional<NamePattern> pattern;
  Scope scope = Scope::All;
  std::int64_t priority = 0;
  /// As the API shows it. All that follows is read from it.
  Table definition;

  QueueRules rules;
  /// The names of its queues are templates, for `fill_template`.
  Handling handling;
  std::optional<std::string> alternate;
  std::optional<ListEnd> oldest_end;
  /// About parts of its schemas that have no effect.
  std::vector<std::string> warnings;
};

/// In a template, this stands for the name of the queue that the dead letters come from.
inline constexpr std::string_view queue_placeholder = "{queue}";
/// It leaves room for a queue's name, however much that must be shortened.
inline constexpr std::size_t template_size_max = 200;

/// A queue's name that would make the result too long is cut, and ends in a digest.
[[nodiscard]] std::string fill_template(std::string name_template, std::string_view queue);

[[nodiscard]] Policy::Scope scope_of(const QueueSpec& spec);

/// Among matches of the same priority the first wins. Null if none matches.
[[nodiscard]] const Policy* best_policy(std::span<const Policy> policies, std::string_view name,
                                        Policy::Scope object, bool is_operator);

}  // namespace koine
