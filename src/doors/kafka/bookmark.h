#pragma once

#include <functional>

#include "access/group_handle.h"
#include "access/log_handle.h"

namespace koine::kafka {

struct Commit {
  std::int64_t offset = -1;
  /// Borrowed.
  std::string_view metadata;
};

/// Where one consumer group stands in one topic. That is a durable group of the core, which holds
/// what has not been committed, and a note for each commit, which gives it back exactly.
class Bookmark {
 public:
  /// Since its last commit or heartbeat.
  static constexpr Millis lifetime = std::chrono::days(7);
  /// Members must call `hold` this often.
  static constexpr Millis renewal_interval = visit_interval;

  /// Requires: `log` is that topic, open for reading, and all four outlive this.
  Bookmark(HostHandle& handle, LogHandle& log, std::string_view topic, std::string_view group);

  /// Makes the topic keep its messages for a member that may be silent for `session_timeout`.
  Answer<void> hold(Millis session_timeout);
  /// Stops holding, unless there has been a commit.
  void let_go();

  [[nodiscard]] Commit committed(std::int32_t partition) const;
  /// Requires: the topic has that partition.
  Answer<void> commit(std::uint32_t partition, const Commit& commit);
  Answer<void> forget(std::uint32_t partition);
  /// Forgets every commit, and stops holding.
  Answer<void> remove();

 private:
  [[nodiscard]] bool has_commits() const;
  Answer<void> keep_for(Millis time, Millis slack);

  HostHandle& handle_;
  LogHandle& log_;
  std::string_view topic_;
  std::string_view name_;
  GroupHandle group_;
  std::string note_prefix_;
};

/// Shows the groups that have commits among a queue's notes.
void for_each_committer(const Notes& notes,
                        const std::function<void(std::string_view group)>& visit);
void for_each_commit(const Notes& notes, std::string_view group,
                     const std::function<void(std::int32_t partition, const Commit&)>& visit);

/// The topics that a member of the protocol type "consumer" has subscribed to.
[[nodiscard]] std::vector<std::string_view> topics_in(ByteView metadata);

}  // namespace koine::kafka
