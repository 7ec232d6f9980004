#include "doors/kafka/bookmark.h"
#include "doors/kafka/handlers.h"

namespace koine::kafka {
namespace {

/// The topics in which each group has commits.
using Committers = std::map<std::string, std::vector<std::string>, std::less<>>;

Committers find_committers(Call& call) {
  Committers committers;
  call.for_each_topic([&](std::string_view topic, const QueueInfo& info) {
    for_each_committer(*info.notes, [&](std::string_view group) {
      committers[std::string(group)].emplace_back(topic);
    });
  });
  return committers;
}

std::string_view name_of(Membership::State state) {
  switch (state) {
    case Membership::State::Empty: return "Empty";
    case Membership::State::PreparingRebalance: return "PreparingRebalance";
    case Membership::State::CompletingRebalance: return "CompletingRebalance";
    case Membership::State::Stable: return "Stable";
  }
  KOINE_UNREACHABLE();
}

DescribeGroupsResponse::Description describe_group(std::string_view name, const Membership& group) {
  const bool is_stable = group.state() == Membership::State::Stable;
  DescribeGroupsResponse::Description description{
      .name = name, .state = name_of(group.state()), .protocol_type = group.protocol_type()};
  if (is_stable) description.protocol = group.protocol();
  for (const auto& [id, member] : group.members()) {
    description.members.push_back({{id, member.instance}, member.client_id, member.client_host});
    if (!is_stable) continue;
    description.members.back().metadata = {member.find(group.protocol())->metadata};
    description.members.back().assignment = {member.assignment};
  }
  return description;
}

Handled<Verdict> delete_group(Call& call, std::string_view name, const Committers& committers) {
  if (!is_group_name(name)) return Refusal{ErrorCode::InvalidGroupId};
  const Membership* group = call.commons.coordinator.find(call.handle, name);
  if (group != nullptr && !group->members().empty()) return Refusal{ErrorCode::NonEmptyGroup};
  const auto committer = committers.find(name);
  if (committer == committers.end() && group == nullptr) return Refusal{ErrorCode::GroupIdNotFound};
  if (committer != committers.end()) {
    for (const std::string& topic : committer->second) KOINE_TRY(call.open(topic, Right::Read));
    for (const std::string& topic : committer->second) {
      LogHandle log = *call.open(topic, Right::Read);
      KOINE_TRY(handled(Bookmark(call.handle, log, topic, name).remove(), topic));
    }
  }
  call.commons.coordinator.forget(call.handle, name);
  return Verdict{};
}

}  // namespace

Outcome serve(Call& call, DescribeGroupsRequest& request) {
  drop_repeats(request.groups);
  std::optional<Committers> committers;
  DescribeGroupsResponse response;
  for (const std::string_view name : request.groups) {
    if (const Membership* group = call.commons.coordinator.find(call.handle, name)) {
      response.groups.push_back(
          has_say_in(call.handle, *group)
              ? describe_group(name, *group)
              : DescribeGroupsResponse::Description{ErrorCode::GroupAuthorizationFailed, name});
      continue;
    }
    if (!committers) committers = find_committers(call);
    const bool exists = committers->contains(name);
    response.groups.push_back({.name = name,
                               .state = exists ? "Empty" : "Dead",
                               .protocol_type = exists ? "consumer" : ""});
  }
  return call.answer(response);
}

Outcome serve(Call& call, ListGroupsRequest&) {
  Committers committers = find_committers(call);
  ListGroupsResponse response;
  call.commons.coordinator.for_each(
      call.handle, [&](std::string_view name, const Membership& group) {
        if (group.protocol_type().empty() || !has_say_in(call.handle, group)) return;
        response.groups.push_back({name, group.protocol_type()});
        committers.erase(std::string(name));
      });
  for (const auto& [name, topics] : committers) response.groups.push_back({name, "consumer"});
  return call.answer(response);
}

Outcome serve(Call& call, DeleteGroupsRequest& request) {
  drop_repeats(request.groups);
  const Committers committers = find_committers(call);
  DeleteGroupsResponse response;
  for (const std::string_view name : request.groups) {
    const Verdict* verdict = call.decide([&] { return delete_group(call, name, committers); });
    if (verdict == nullptr) return Outcome::Stalled;
    response.groups.push_back({name, verdict->error});
  }
  return call.answer(response);
}

}  // namespace koine::kafka
