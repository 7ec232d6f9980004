#include <fmt/core.h>

#include "access/unique.h"
#include "doors/kafka/bookmark.h"
#include "doors/kafka/handlers.h"

namespace koine::kafka {
namespace {

using State = Membership::State;

/// Java's client sends the largest number for none.
constexpr Millis rebalance_timeout_max = std::chrono::hours(24);

/// As Kafka shows it.
std::string client_host_of(const Link& link) {
  return "/" + parse_endpoint(link.address()).value_or(Endpoint()).host;
}

Member member_from(const Call& call, const JoinGroupRequest& request) {
  const Millis session_timeout(request.session_timeout_ms);
  Member member{.client_id = std::string(call.header.client_id),
                .client_host = client_host_of(call.link),
                .session_timeout = session_timeout,
                .rebalance_timeout =
                    request.rebalance_timeout_ms < 0
                        ? session_timeout
                        : std::min(Millis(request.rebalance_timeout_ms), rebalance_timeout_max)};
  if (request.member.instance) member.instance = *request.member.instance;
  for (const auto& [name, metadata] : request.protocols)
    member.protocols.push_back({std::string(name), std::string(metadata.view)});
  return member;
}

std::vector<std::string_view> topics_of(const Membership& group, const Member& member) {
  return group.protocol_type() == "consumer" ? topics_in(member.protocols.front().metadata)
                                             : std::vector<std::string_view>();
}

/// A topic that is missing is passed over: its reader hears of that when it fetches.
/// False if the request must stall.
bool hold_topics(Call& call, std::string_view name, Membership& group, const Member& member) {
  return std::ranges::all_of(topics_of(group, member), [&](std::string_view topic) {
    return nullptr != call.decide([&]() -> Handled<Verdict> {
      Handled<LogHandle> log = call.open(topic, Right::Read);
      KOINE_TRY(log);
      group.add_topic(topic);
      KOINE_TRY(
          handled(Bookmark(call.handle, *log, topic, name).hold(member.session_timeout), topic));
      return Verdict{};
    });
  });
}

JoinGroupResponse joined(const Membership& group, std::string_view id) {
  JoinGroupResponse response{ErrorCode::None, group.generation(), group.protocol(), group.leader(),
                             id};
  if (id != group.leader()) return response;
  for (const auto& [its_id, member] : group.members()) {
    response.members.push_back(
        {{its_id, member.instance}, {member.find(group.protocol())->metadata}});
  }
  return response;
}

bool may_read_own_topics(Call& call, const JoinGroupRequest& request) {
  if (request.protocol_type != "consumer" || request.protocols.empty()) return true;
  return std::ranges::all_of(topics_in(request.protocols.front().bytes.view),
                             [&](std::string_view topic) { return call.handle.may_read(topic); });
}

/// Leaves the member's id in the call's memory.
ErrorCode begin_join(Call& call, const JoinGroupRequest& request) {
  constexpr std::size_t shown_name_size_max = 200;
  const Millis timeout(request.session_timeout_ms);
  if (!is_group_name(request.group)) return ErrorCode::InvalidGroupId;
  if (timeout < Membership::session_timeout_min || timeout > Membership::session_timeout_max)
    return ErrorCode::InvalidSessionTimeout;
  if (request.protocols.size() > Membership::protocols_max ||
      request.protocol_type.size() > name_size_max) {
    return ErrorCode::InconsistentGroupProtocol;
  }
  if (!may_read_own_topics(call, request)) return ErrorCode::GroupAuthorizationFailed;
  Membership* group = call.commons.coordinator.ensure(call.handle, request.group);
  if (group == nullptr) return ErrorCode::GroupMaxSizeReached;
  if (!group->members().contains(request.member.id) && !has_say_in(call.handle, *group))
    return ErrorCode::GroupAuthorizationFailed;
  const bool is_new = request.member.id.empty();
  const std::string_view client =
      shortened(request.member.instance.value_or(call.header.client_id), shown_name_size_max);
  std::string& id = call.memory.member_id;
  id = is_new ? unique_name(std::string(client) + "-") : std::string(request.member.id);
  const Instant now = call.handle.instant();
  // So that a client that gives up waiting and tries again leaves no ghost behind.
  if (is_new && !request.member.instance && call.version() >= 4)
    return group->promise(id, now + timeout);
  return group->join(id, is_new, request.protocol_type, member_from(call, request), now);
}

Membership* group_of(Call& call, std::string_view name) {
  return call.commons.coordinator.find(call.handle, name);
}

}  // namespace

Outcome serve(Call& call, FindCoordinatorRequest& request) {
  if (request.key_type == FindCoordinatorRequest::of_group)
    return call.answer(FindCoordinatorResponse{.node = call.node()});
  const Refusal refusal = no_transactions();
  return call.answer(FindCoordinatorResponse{refusal.code, refusal.message});
}

Outcome serve(Call& call, JoinGroupRequest& request) {
  const std::string& id = call.memory.member_id;
  if (id.empty()) {
    if (const ErrorCode error = begin_join(call, request); error != ErrorCode::None) {
      return call.answer(JoinGroupResponse{
          .error = error,
          .member_id = error == ErrorCode::MemberIdRequired ? id : request.member.id});
    }
  }
  Membership* group = group_of(call, request.group);
  const ErrorCode error =
      group == nullptr ? ErrorCode::UnknownMemberId : group->check({id, request.member.instance});
  if (error != ErrorCode::None) return call.answer(JoinGroupResponse{.error = error});
  if (!hold_topics(call, request.group, *group, group->members().at(id))) return Outcome::Stalled;
  if (group->state() == State::PreparingRebalance) group->rejoin(id, call.handle.instant());
  if (group->state() != State::PreparingRebalance) return call.answer(joined(*group, id));
  group->listen(call.bell);
  return Outcome::Parked;
}

Outcome serve(Call& call, SyncGroupRequest& request) {
  Membership* group = group_of(call, request.group);
  ErrorCode error =
      group == nullptr ? ErrorCode::UnknownMemberId : group->sync(request, call.handle.instant());
  // Its generation was right when it began to wait.
  if (error == ErrorCode::IllegalGeneration && call.memory.was_parked)
    error = ErrorCode::RebalanceInProgress;
  if (error != ErrorCode::None) return call.answer(SyncGroupResponse{error});
  if (group->state() == State::Stable) {
    return call.answer(SyncGroupResponse{
        .assignment = {group->members().find(request.member.id)->second.assignment}});
  }
  group->listen(call.bell);
  return Outcome::Parked;
}

Outcome serve(Call& call, HeartbeatRequest& request) {
  const Instant now = call.handle.instant();
  Membership* group = group_of(call, request.group);
  const ErrorCode error = group == nullptr ? ErrorCode::UnknownMemberId
                                           : group->hear(request.member, request.generation, now);
  if (error != ErrorCode::None) return call.answer(HeartbeatResponse{error});
  if (const Member& member = group->members().find(request.member.id)->second;
      now >= member.renewed_at + Bookmark::renewal_interval) {
    if (!hold_topics(call, request.group, *group, member)) return Outcome::Stalled;
    group->mark_renewed(request.member.id, now);
  }
  const bool must_rejoin = group->state() == State::PreparingRebalance;
  return call.answer(
      HeartbeatResponse{must_rejoin ? ErrorCode::RebalanceInProgress : ErrorCode::None});
}

Outcome serve(Call& call, LeaveGroupRequest& request) {
  if (request.members.size() > Membership::members_max)
    return call.answer(LeaveGroupResponse{ErrorCode::InvalidRequest});
  Membership* group = group_of(call, request.group);
  // An id is a member's secret, and the name of an instance is not.
  const bool goes_by_instance =
      std::ranges::any_of(request.members, [](const auto& it) { return it.name.id.empty(); });
  if (group != nullptr && goes_by_instance && !has_say_in(call.handle, *group))
    return call.answer(LeaveGroupResponse{ErrorCode::GroupAuthorizationFailed});
  const auto topics = group != nullptr ? group->topics() : std::set<std::string, std::less<>>();
  LeaveGroupResponse response;
  for (const auto& [name] : request.members) {
    response.members.push_back({name, group == nullptr
                                          ? ErrorCode::UnknownMemberId
                                          : group->leave(name, call.handle.instant())});
  }
  if (call.version() < 3) response.error = response.members.front().error;
  if (group != nullptr && group->members().empty()) {
    for (const std::string& topic : topics) {
      if (Handled<LogHandle> log = call.open(topic, Right::Read))
        Bookmark(call.handle, *log, topic, request.group).let_go();
    }
  }
  return call.answer(response);
}

}  // namespace koine::kafka
