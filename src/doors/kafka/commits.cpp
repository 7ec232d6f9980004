#include <set>

#include "doors/kafka/bookmark.h"
#include "doors/kafka/handlers.h"

namespace koine::kafka {
namespace {

constexpr std::size_t commit_metadata_size_max = 4096;
constexpr std::size_t crowded_metadata_size_max = 32;

ErrorCode check_committer(Call& call, const OffsetCommitRequest& request) {
  if (!is_group_name(request.group)) return ErrorCode::InvalidGroupId;
  Membership* group = call.commons.coordinator.find(call.handle, request.group);
  const bool is_empty = group == nullptr || group->members().empty();
  if (is_empty) return request.generation < 0 ? ErrorCode::None : ErrorCode::UnknownMemberId;
  const ErrorCode error = group->hear(request.member, request.generation, call.handle.instant());
  if (error != ErrorCode::None || group->state() != Membership::State::CompletingRebalance)
    return error;
  return ErrorCode::RebalanceInProgress;
}

OffsetFetchResponse all_commits(Call& call, std::string_view group) {
  OffsetFetchResponse response;
  call.for_each_topic([&](std::string_view name, const QueueInfo& info) {
    Topic<OffsetFetchResponse::Partition> topic{name};
    for_each_commit(*info.notes, group, [&](std::int32_t partition, const Commit& commit) {
      topic.partitions.push_back({partition, commit.offset, commit.metadata});
    });
    if (!topic.partitions.empty()) response.topics.push_back(std::move(topic));
  });
  std::erase_if(response.topics,
                [&](const auto& topic) { return !call.handle.may_read(topic.name); });
  return response;
}

std::set<std::string_view> subscribed_topics(const Membership* group) {
  std::set<std::string_view> topics;
  if (group == nullptr) return topics;
  for (const auto& [id, member] : group->members()) {
    for (const std::string_view topic : topics_in(member.protocols.front().metadata))
      topics.insert(topic);
  }
  return topics;
}

}  // namespace

Outcome serve(Call& call, OffsetCommitRequest& request) {
  using Wanted = OffsetCommitRequest::Partition;
  const ErrorCode objection = check_committer(call, request);
  const auto work = [&](std::string_view topic, const Wanted& wanted) -> Handled<Verdict> {
    Handled<LogHandle> log = call.open(topic, wanted.index, Right::Read);
    KOINE_TRY(log);
    if (objection != ErrorCode::None) return Refusal{objection};
    if (wanted.metadata.size() >
        (log->are_notes_crowded() ? crowded_metadata_size_max : commit_metadata_size_max))
      return Refusal{ErrorCode::OffsetMetadataTooLarge};
    Bookmark bookmark(call.handle, *log, topic, request.group);
    KOINE_TRY(handled(bookmark.commit(wanted.index, {wanted.offset, wanted.metadata}), topic));
    return Verdict{};
  };
  const auto show = [](const Wanted& wanted, const Verdict& it) {
    return PartitionResult{wanted.index, it.error};
  };
  OffsetCommitResponse response;
  return call.decide_each(request.topics, response.topics, work, show) ? call.answer(response)
                                                                       : Outcome::Stalled;
}

Outcome serve(Call& call, OffsetFetchRequest& request) {
  if (!request.topics) return call.answer(all_commits(call, request.group));
  OffsetFetchResponse response;
  for (const auto& [name, partitions] : *request.topics) {
    response.topics.push_back({name});
    auto& shown = response.topics.back().partitions;
    Handled<LogHandle> log = call.open(name, Right::Read);
    if (!log || !is_group_name(request.group)) {
      const bool is_denied = !log && log.error().code == ErrorCode::TopicAuthorizationFailed;
      for (const std::int32_t index : partitions) {
        shown.push_back({.index = index, .error = is_denied ? log.error().code : ErrorCode::None});
      }
      continue;
    }
    log->hold();
    const Bookmark bookmark(call.handle, *log, name, request.group);
    for (const std::int32_t index : partitions) {
      const Commit commit = bookmark.committed(index);
      shown.push_back({index, commit.offset, commit.metadata});
    }
  }
  return call.answer(response);
}

Outcome serve(Call& call, OffsetDeleteRequest& request) {
  if (!is_group_name(request.group))
    return call.answer(OffsetDeleteResponse{ErrorCode::InvalidGroupId});
  const Membership* group = call.commons.coordinator.find(call.handle, request.group);
  if (group == nullptr && call.memory.verdicts.empty() &&
      all_commits(call, request.group).topics.empty()) {
    return call.answer(OffsetDeleteResponse{ErrorCode::GroupIdNotFound});
  }
  const std::set<std::string_view> in_use = subscribed_topics(group);
  const auto work = [&](std::string_view topic, std::int32_t index) -> Handled<Verdict> {
    Handled<LogHandle> log = call.open(topic, index, Right::Read);
    KOINE_TRY(log);
    if (in_use.contains(topic)) return Refusal{ErrorCode::GroupSubscribedToTopic};
    KOINE_TRY(handled(Bookmark(call.handle, *log, topic, request.group).forget(index), topic));
    return Verdict{};
  };
  const auto show = [](std::int32_t index, const Verdict& it) {
    return PartitionResult{index, it.error};
  };
  OffsetDeleteResponse response;
  return call.decide_each(request.topics, response.topics, work, show) ? call.answer(response)
                                                                       : Outcome::Stalled;
}

}  // namespace koine::kafka
