#include <fmt/core.h>

#include "access/unique.h"
#include "doors/kafka/handlers.h"
#include "doors/kafka/producers.h"
#include "doors/kafka/topic_settings.h"
#include "wire/kafka/message_codec.h"

namespace koine::kafka {
namespace {

Refusal refusal_of(const BatchFlaw& flaw) { return {flaw.code, std::string(flaw.reason)}; }

Handled<Batch> only_batch(ByteView bytes, const LogHandle& log) {
  if (const std::size_t size_max = batch_size_max(log); bytes.size() > size_max) {
    return Refusal{ErrorCode::MessageTooLarge,
                   fmt::format("The batch has {} bytes, and the topic's max.message.bytes is {}.",
                               bytes.size(), size_max)};
  }
  const Result<Batch, BatchFlaw> batch = take_batch(bytes);
  if (!batch) return refusal_of(batch.error());
  if (batch->is_part_of_transaction()) return no_transactions();
  if (!bytes.empty() || batch->count <= 0 || batch->last_offset_delta != batch->count - 1) {
    return Refusal{ErrorCode::InvalidRecord,
                   "A partition takes one batch, of records that are numbered from 0."};
  }
  if (std::cmp_greater(batch->count, log.batch_count_max())) {
    return Refusal{ErrorCode::MessageTooLarge,
                   fmt::format("With the groups that this topic has, a batch may have {} records.",
                               log.batch_count_max())};
  }
  if (batch->origin.producer_id >= 0 && batch->origin.first_sequence < 0) {
    return Refusal{ErrorCode::InvalidRecord, "A batch with a producer id needs a sequence number."};
  }
  return *batch;
}

/// Leaves the batch's records in the commons, with the timestamps that they are to keep, and makes
/// sure that the topic takes them all.
Handled<> prepare(Call& call, LogHandle& log, std::string_view topic, const Batch& batch,
                  std::optional<std::int64_t> append_time) {
  Commons& commons = call.commons;
  const std::uint64_t expanded_before = commons.decompressor.total_size();
  const auto unpacked =
      unpack(batch, commons.decompressor, call.gate.limits().batch_size(), commons.records);
  call.effort += (commons.decompressor.total_size() - expanded_before) +
                 (commons.records.size() * log.effort_per_message());
  if (!unpacked) return refusal_of(unpacked.error());
  std::size_t body_size = 0;
  std::size_t other_size = 0;
  std::int64_t latest = 0;
  for (auto& [offset, record] : commons.records) {
    record.has_append_time = append_time.has_value();
    record.timestamp = append_time.value_or(record.timestamp);
    latest = std::max(latest, record.timestamp);
    const std::size_t size = record.value.value_or("").size();
    if (const std::size_t size_max = call.gate.limits().message_size; size > size_max) {
      return Refusal{ErrorCode::MessageTooLarge,
                     fmt::format("A value may have {} bytes on this broker.", size_max)};
    }
    body_size += size;
    // The key is stored in the head, and again as the ordering key.
    other_size += (3 * record.key.value_or("").size()) + record.headers.size() + 16;
  }
  KOINE_TRY(handled(log.admit(commons.records.size(), body_size, other_size), topic));
  for (const auto& [offset, record] : commons.records) {
    if (!log.has_schema()) break;
    commons.head.clear();
    write_stored_head(commons.head, record);
    const std::string_view violation =
        log.violation_of(Format::Kafka, commons.head.view(), record.value.value_or(""));
    if (!violation.empty())
      return Refusal{ErrorCode::InvalidRecord,
                     fmt::format("The topic refuses a record: {}.", violation)};
  }
  return handled(note_timestamp(log, latest, call.handle.wall_time()), topic);
}

void append_prepared(Commons& commons, LogHandle& log, std::uint32_t partition) {
  std::string spare_key;
  for (const auto& [offset, record] : commons.records) {
    commons.head.clear();
    write_stored_head(commons.head, record);
    log.append(Format::Kafka, commons.head.view(), record.value.value_or(""),
               {.ordering_key = ordering_key_for(record.key.value_or(""), spare_key),
                .partition = partition});
  }
}

Handled<Verdict> produce_to(Call& call, std::string_view topic,
                            const ProduceRequest::Partition& part) {
  Handled<LogHandle> log = call.open(topic, part.index, Right::Write);
  KOINE_TRY(log);
  // A stall is likely here, and must not cost a checksum each time.
  KOINE_TRY(handled(log->admit(0, 0, 0), topic));
  call.effort += part.records.view.size();
  const Handled<Batch> batch = only_batch(part.records.view, *log);
  KOINE_TRY(batch);
  const auto partition = static_cast<std::uint32_t>(part.index);
  const Run extent = log->extent(partition);
  const WallTime now = call.handle.wall_time();
  Verdict verdict{.offset = static_cast<std::int64_t>(extent.end),
                  .log_start = static_cast<std::int64_t>(extent.first)};
  std::optional<ProducerHistory> history;
  if (batch->origin.producer_id >= 0) {
    const auto repeated = history.emplace(*log, partition, *batch).check();
    KOINE_TRY(repeated);
    if (const std::optional<Offset> offset = *repeated) {
      log->hold();
      verdict.offset = static_cast<std::int64_t>(*offset);
      return verdict;
    }
  }
  const auto append_time =
      uses_append_time(*log) ? std::optional(now.time_since_epoch().count()) : std::nullopt;
  KOINE_TRY(prepare(call, *log, topic, *batch, append_time));
  if (history) KOINE_TRY(handled(history->add(extent.end, now), topic));
  append_prepared(call.commons, *log, partition);
  // A topic of JMS's kind keeps nothing while it has no subscription.
  if (log->extent(partition).end == extent.end) verdict.offset = -1;
  verdict.time = append_time.value_or(-1);
  return verdict;
}

}  // namespace

Outcome serve(Call& call, ProduceRequest& request) {
  const auto work = [&](std::string_view topic,
                        const ProduceRequest::Partition& part) -> Handled<Verdict> {
    if (request.transactional_id) return no_transactions();
    if (request.acks < -1 || request.acks > 1) {
      return Refusal{ErrorCode::InvalidRequiredAcks, "acks must be 0, 1 or -1."};
    }
    return produce_to(call, topic, part);
  };
  const auto show = [](const ProduceRequest::Partition& part, const Verdict& it) {
    return ProduceResponse::Partition{part.index, it.error,     it.offset,
                                      it.time,    it.log_start, it.message()};
  };
  ProduceResponse response;
  if (!call.decide_each(request.topics, response.topics, work, show)) return Outcome::Stalled;
  if (request.acks != 0) return call.answer(response);
  // As Kafka does, so that the producer looks at the topic again.
  for (const Verdict& verdict : call.memory.verdicts) {
    if (verdict.error != ErrorCode::None) return call.hang_up(verdict.text);
  }
  return Outcome::Done;
}

Outcome serve(Call& call, InitProducerIdRequest& request) {
  if (request.transactional_id) return call.answer(InitProducerIdResponse{no_transactions().code});
  return call.answer(InitProducerIdResponse{.producer_id = unique_number(), .epoch = 0});
}

}  // namespace koine::kafka
