#include <fmt/core.h>

#include "doors/kafka/handlers.h"
#include "doors/kafka/topic_settings.h"

namespace koine::kafka {
namespace {

constexpr std::size_t effort_per_partition = 4 * kibibyte;

/// Only for new topics: a queue that another door named otherwise can still be used.
Handled<> check_topic_name(std::string_view name) {
  constexpr std::size_t size_max = 249;
  const bool is_plain = std::ranges::all_of(name, [](unsigned char it) {
    return std::isalnum(it) != 0 || it == '.' || it == '_' || it == '-';
  });
  if (is_plain && !name.empty() && name.size() <= size_max && name != "." && name != "..")
    return {};
  return Refusal{
      ErrorCode::InvalidTopic,
      fmt::format("Topic name {} is illegal: use 1 to 249 letters, digits, '.', '_' and '-'.",
                  in_quotes(name))};
}

Handled<> check_partition_count(std::int64_t count) {
  if (count >= 1 && count <= partitions_max) return {};
  return Refusal{ErrorCode::InvalidPartitions,
                 fmt::format("A topic has 1 to {} partitions.", partitions_max)};
}

Handled<> check_replicas(const std::vector<std::int32_t>& nodes) {
  if (nodes == std::vector{node_id}) return {};
  return Refusal{ErrorCode::InvalidReplicaAssignment,
                 fmt::format("The only broker is {}.", node_id)};
}

Handled<LogHandle> create_topic(Call& call, std::string_view name, std::uint32_t partitions) {
  call.effort += partitions * effort_per_partition;
  Answer<LogHandle> log = LogHandle::create(call.handle, name, partitions, default_keeping);
  if (!log) return to_refusal(log.error(), name);
  return *log;
}

/// The verdict's `offset` is the number of partitions.
Handled<Verdict> find_or_create(Call& call, std::string_view name, bool may_create) {
  const Settings& settings = call.commons.settings;
  Handled<LogHandle> log = call.open(name, std::nullopt);
  if (!log && log.error().code == ErrorCode::UnknownTopicOrPartition) {
    KOINE_TRY(check_topic_name(name));
    if (may_create && settings.auto_create_topics)
      log = create_topic(call, name, settings.default_partitions);
  }
  KOINE_TRY(log);
  log->hold();
  return Verdict{.offset = log->spec().partitions};
}

MetadataResponse::Description describe_topic(std::string_view name, ErrorCode error,
                                             std::int64_t partitions) {
  MetadataResponse::Description topic{error, name};
  for (std::int32_t index = 0; index < partitions; ++index)
    topic.partitions.push_back({index, node_id});
  return topic;
}

Handled<std::uint32_t> partitions_for(const CreateTopicsRequest::Creation& wanted,
                                      const Settings& settings) {
  if (wanted.assignments.empty()) {
    if (wanted.replication_factor != -1 && wanted.replication_factor != 1) {
      return Refusal{ErrorCode::InvalidReplicationFactor,
                     "Koine is one broker, so the replication factor must be 1."};
    }
    if (wanted.partitions == -1) return settings.default_partitions;
    KOINE_TRY(check_partition_count(wanted.partitions));
    return static_cast<std::uint32_t>(wanted.partitions);
  }
  for (const auto& assignment : wanted.assignments) KOINE_TRY(check_replicas(assignment.nodes));
  KOINE_TRY(check_partition_count(std::ssize(wanted.assignments)));
  return static_cast<std::uint32_t>(wanted.assignments.size());
}

Handled<Verdict> create_as_asked(Call& call, const CreateTopicsRequest::Creation& wanted,
                                 bool is_trial) {
  KOINE_TRY(check_topic_name(wanted.name));
  KOINE_TRY(handled(call.handle.check_declare_queue(wanted.name, {}), wanted.name));
  if (Handled<LogHandle> log = call.open(wanted.name, std::nullopt)) {
    log->hold();
    return to_refusal(Error::NameTaken, wanted.name);
  }
  const Handled<std::uint32_t> partitions = partitions_for(wanted, call.commons.settings);
  KOINE_TRY(partitions);
  Choices choices;
  for (const auto& [name, value] : wanted.configs) KOINE_TRY(choose(choices, name, value));
  if (is_trial) return Verdict{};
  Handled<LogHandle> log = create_topic(call, wanted.name, *partitions);
  KOINE_TRY(log);
  const Answer<void> applied = put_in_force(*log, choices);
  if (applied) return Verdict{};
  std::ignore = call.handle.delete_queue(wanted.name);
  return to_refusal(applied.error(), wanted.name);
}

Handled<Verdict> grow_as_asked(Call& call, const CreatePartitionsRequest::Growth& wanted,
                               bool is_trial) {
  Handled<LogHandle> log = call.open(wanted.name, Right::Configure);
  KOINE_TRY(log);
  KOINE_TRY(check_partition_count(wanted.count));
  const auto count = static_cast<std::uint32_t>(wanted.count);
  if (log->spec().order != PartitionOrder::RoundRobin || log->spec().kind == QueueKind::Log) {
    return Refusal{ErrorCode::InvalidPartitions,
                   "A stream, a priority queue or a FIFO queue cannot get more partitions."};
  }
  if (count <= log->spec().partitions) {
    return Refusal{ErrorCode::InvalidPartitions,
                   fmt::format("The topic already has {} partitions.", log->spec().partitions)};
  }
  if (wanted.assignments) {
    for (const auto& nodes : *wanted.assignments) KOINE_TRY(check_replicas(nodes));
  }
  if (is_trial) return Verdict{};
  KOINE_TRY(handled(log->admit_growth(count), wanted.name));
  call.effort += count * effort_per_partition;
  log->grow_to(count);
  return Verdict{};
}

}  // namespace

Outcome serve(Call& call, MetadataRequest& request) {
  MetadataResponse response{{{call.node()}}, "koine", node_id};
  if (!request.topics || (request.topics->empty() && call.version() == 0)) {
    call.for_each_topic([&](std::string_view name, const QueueInfo& info) {
      if (!info.spec->exclusive)
        response.topics.push_back(describe_topic(name, ErrorCode::None, info.spec->partitions));
    });
    return call.answer(response);
  }
  drop_repeats(*request.topics);
  for (const std::string_view name : *request.topics) {
    const Verdict* verdict =
        call.decide([&] { return find_or_create(call, name, request.may_create); });
    if (verdict == nullptr) return Outcome::Stalled;
    response.topics.push_back(describe_topic(name, verdict->error, verdict->offset));
  }
  return call.answer(response);
}

Outcome serve(Call& call, CreateTopicsRequest& request) {
  boost::unordered_flat_map<std::string_view, std::size_t> mentions;
  for (const auto& wanted : request.topics) ++mentions[wanted.name];
  drop_repeats(request.topics, [](const CreateTopicsRequest::Creation& it) { return it.name; });
  CreateTopicsResponse response;
  for (const auto& wanted : request.topics) {
    const Verdict* verdict = call.decide([&]() -> Handled<Verdict> {
      if (mentions[wanted.name] > 1)
        return Refusal{ErrorCode::InvalidRequest, "The request names this topic twice."};
      return create_as_asked(call, wanted, request.is_trial);
    });
    if (verdict == nullptr) return Outcome::Stalled;
    response.topics.push_back({wanted.name, verdict->error, verdict->message()});
  }
  return call.answer(response);
}

Outcome serve(Call& call, DeleteTopicsRequest& request) {
  DeleteTopicsResponse response;
  for (const std::string_view name : request.topics) {
    const Verdict* verdict = call.decide([&]() -> Handled<Verdict> {
      KOINE_TRY(handled(call.handle.delete_queue(name), name));
      return Verdict{};
    });
    if (verdict == nullptr) return Outcome::Stalled;
    response.topics.push_back({name, verdict->error});
  }
  return call.answer(response);
}

Outcome serve(Call& call, CreatePartitionsRequest& request) {
  CreatePartitionsResponse response;
  for (const auto& wanted : request.topics) {
    const Verdict* verdict =
        call.decide([&] { return grow_as_asked(call, wanted, request.is_trial); });
    if (verdict == nullptr) return Outcome::Stalled;
    response.topics.push_back({wanted.name, verdict->error, verdict->message()});
  }
  return call.answer(response);
}

}  // namespace koine::kafka
