#pragma once

#include <map>
#include <set>

#include "access/link.h"
#include "base/list.h"
#include "wire/kafka/group_requests.h"

namespace koine::kafka {

struct Listening;

/// A connection that waits for a group to change.
struct Bell : ListHook<Listening> {
  explicit Bell(Link& its_link) : link(its_link) {}
  Link& link;
};

struct Member {
  struct Protocol {
    std::string name;
    std::string metadata;
    bool operator==(const Protocol&) const = default;
  };

  std::optional<std::string> instance;
  std::string client_id;
  std::string client_host;
  Millis session_timeout{};
  Millis rebalance_timeout{};
  /// The preferred one first.
  std::vector<Protocol> protocols;
  std::string assignment;
  Instant heard_at;
  /// When its topics were last told to go on keeping their messages for the group.
  Instant renewed_at;
  /// It has sent the JoinGroup or SyncGroup that the group is collecting. It cannot send heartbeats
  /// until that is answered.
  bool has_arrived = false;

  [[nodiscard]] const Protocol* find(std::string_view protocol) const;
  /// An estimate of its memory.
  [[nodiscard]] std::size_t size() const;
};

/// Who is in one consumer group, and the barriers of Kafka's classic rebalance. The members work
/// out the assignment. None of it is stored: after a restart they join again. Never reads a clock.
class Membership {
 public:
  static constexpr Millis session_timeout_min{6000};
  static constexpr Millis session_timeout_max{1'800'000};
  /// An empty group waits this long for more members, and for its first to learn of their topics.
  static constexpr Millis gathering_time{150};
  static constexpr std::size_t members_max = 2048;
  static constexpr std::size_t protocols_max = 16;
  /// Of a member's metadata, and of its assignment.
  static constexpr std::size_t member_size_max = mebibyte;
  /// For all the groups of a host together.
  static constexpr std::size_t total_size_max = 128 * mebibyte;

  enum class State : std::uint8_t { Empty, PreparingRebalance, CompletingRebalance, Stable };
  using Members = std::map<std::string, Member, std::less<>>;

  /// Requires: `total_size`, which all groups share, outlives this.
  Membership(std::size_t& total_size, Instant now);
  Membership(const Membership&) = delete;
  Membership& operator=(const Membership&) = delete;
  ~Membership();

  [[nodiscard]] State state() const { return state_; }
  [[nodiscard]] std::int32_t generation() const { return generation_; }
  [[nodiscard]] const std::string& protocol_type() const { return protocol_type_; }
  [[nodiscard]] const std::string& protocol() const { return protocol_; }
  [[nodiscard]] const std::string& leader() const { return leader_; }
  [[nodiscard]] const Members& members() const { return members_; }
  [[nodiscard]] Instant changed_at() const { return changed_at_; }

  /// Drops those whose time has run out. Call it before anything else.
  void advance(Instant now);
  /// Wakes the link at the next change of state, or when `advance` may have work.
  void listen(Bell& bell);

  /// Lets one that has no id yet join under `id` for a while.
  ErrorCode promise(const std::string& id, Instant until);
  /// `id` is new if `is_new`. The member has its answer once the state is no longer preparing.
  ErrorCode join(const std::string& id, bool is_new, std::string_view protocol_type, Member joiner,
                 Instant now);
  /// For a join whose answer is still owed, and that a later rebalance has overtaken.
  void rejoin(std::string_view id, Instant now);
  /// The member has its assignment once the state is stable.
  ErrorCode sync(const SyncGroupRequest& request, Instant now);
  /// Checks the member and its generation, and counts as a sign of life.
  ErrorCode hear(const MemberName& name, std::int32_t generation, Instant now);
  ErrorCode leave(const MemberName& name, Instant now);
  [[nodiscard]] ErrorCode check(const MemberName& name) const;

  /// Those that its members have subscribed to since it was last empty. Only a user
  /// who may read them all has any say in it.
  [[nodiscard]] const std::set<std::string, std::less<>>& topics() const { return topics_; }
  void add_topic(std::string_view topic);

  /// Requires: there is such a member.
  void mark_renewed(std::string_view id, Instant now) {
    members_.find(id)->second.renewed_at = now;
  }

 private:
  [[nodiscard]] Members::const_iterator find_instance(std::string_view instance) const;
  [[nodiscard]] bool is_common(std::string_view protocol, std::string_view except_id) const;
  [[nodiscard]] ErrorCode check_joiner(std::string_view old_id, std::string_view protocol_type,
                                       const Member& joiner) const;
  [[nodiscard]] std::string choose_protocol() const;
  void remove(Members::const_iterator member);
  void enter(State state, Instant now);
  void rebalance(Instant now);
  void complete_join(Instant now);
  void forget_topics();
  void find_deadline();

  std::size_t& total_size_;
  State state_ = State::Empty;
  std::int32_t generation_ = 0;
  std::string protocol_type_;
  std::string protocol_;
  std::string leader_;
  Members members_;
  std::set<std::string, std::less<>> topics_;
  std::map<std::string, Instant, std::less<>> promised_;
  Instant changed_at_;
  /// When the barrier stops waiting for stragglers.
  Instant barrier_deadline_ = never;
  /// Set while it waits so.
  std::optional<Instant> gathers_until_;
  /// Nothing is due before this.
  Instant deadline_ = never;
  List<Bell, Listening> bells_;
};

}  // namespace koine::kafka
