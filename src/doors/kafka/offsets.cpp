#include "doors/kafka/handlers.h"
#include "doors/kafka/outgoing.h"

namespace koine::kafka {
namespace {

Handled<Verdict> search_by_time(Call& call, LogHandle& log, std::uint32_t partition,
                                std::int64_t time) {
  RecordMaker maker(call.handle);
  const auto found = call.memory.search.go_on(
      log, partition, time, call.handle.wall_time(),
      [&](const Delivery& delivery) { return maker.record_of(delivery).timestamp; }, call.effort);
  if (!found) return Refusal{.is_stall = true};
  if (!found->timestamp) return Verdict{};
  return Verdict{.offset = static_cast<std::int64_t>(found->offset), .time = *found->timestamp};
}

}  // namespace

Outcome serve(Call& call, ListOffsetsRequest& request) {
  using Wanted = ListOffsetsRequest::Partition;
  const auto work = [&](std::string_view topic, const Wanted& wanted) -> Handled<Verdict> {
    Handled<LogHandle> log = call.open(topic, wanted.index, Right::Read);
    KOINE_TRY(log);
    const Run extent = log->extent(wanted.index);
    if (wanted.timestamp >= 0) return search_by_time(call, *log, wanted.index, wanted.timestamp);
    if (wanted.timestamp < ListOffsetsRequest::earliest)
      return Refusal{ErrorCode::UnsupportedVersion};
    const Offset offset =
        wanted.timestamp == ListOffsetsRequest::latest ? extent.end : extent.first;
    return Verdict{.offset = static_cast<std::int64_t>(offset)};
  };
  const auto show = [](const Wanted& wanted, const Verdict& it) {
    return ListOffsetsResponse::Partition{wanted.index, it.error, it.time, it.offset};
  };
  ListOffsetsResponse response;
  return call.decide_each(request.topics, response.topics, work, show) ? call.answer(response)
                                                                       : Outcome::Stalled;
}

Outcome serve(Call& call, DeleteRecordsRequest& request) {
  using Wanted = DeleteRecordsRequest::Partition;
  const auto work = [&](std::string_view topic, const Wanted& wanted) -> Handled<Verdict> {
    // It purges, for which other doors need the right to read.
    KOINE_TRY(call.open(topic, Right::Read));
    Handled<LogHandle> log = call.open(topic, wanted.index, Right::Configure);
    KOINE_TRY(log);
    if (log->spec().kind == QueueKind::Log) return Refusal{ErrorCode::PolicyViolation};
    KOINE_TRY(handled(log->admit_change(), topic));
    const Run extent = log->extent(wanted.index);
    const Offset before = wanted.offset == DeleteRecordsRequest::all
                              ? extent.end
                              : static_cast<Offset>(wanted.offset);
    if (before > extent.end) return Refusal{ErrorCode::OffsetOutOfRange};
    log->drop(wanted.index, before);
    return Verdict{.log_start = static_cast<std::int64_t>(std::max(before, extent.first))};
  };
  const auto show = [](const Wanted& wanted, const Verdict& it) {
    return DeleteRecordsResponse::Partition{wanted.index, it.log_start, it.error};
  };
  DeleteRecordsResponse response;
  return call.decide_each(request.topics, response.topics, work, show) ? call.answer(response)
                                                                       : Outcome::Stalled;
}

}  // namespace koine::kafka
