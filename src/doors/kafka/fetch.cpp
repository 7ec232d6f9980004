#include "doors/kafka/handlers.h"

namespace koine::kafka {
namespace {

/// Of the records in one response, whatever the client allows, other than its first.
constexpr std::size_t fetched_size_max = 4 * mebibyte;
/// Of the partitions that are read ahead of the next fetch.
constexpr std::size_t guesses_max = 16;

std::size_t bounded(std::int32_t size) {
  return std::min<std::size_t>(std::max(size, 0), fetched_size_max);
}

struct Source {
  FetchResponse::PartitionHead head;
  /// Unset after an error.
  std::optional<LogHandle> log;
};

/// Holds the response until the partition's end is durable.
Source open_source(const Call& call, std::string_view topic,
                   const FetchRequest::Partition& wanted) {
  Handled<LogHandle> log = call.open(topic, wanted.index, Right::Read);
  if (!log) return {{wanted.index, log.error().code}};
  const Run extent = log->extent(wanted.index);
  const auto first = static_cast<std::int64_t>(extent.first);
  const auto end = static_cast<std::int64_t>(extent.end);
  // The start of a work queue moves with each job done, which is no reason to reset a reader.
  const bool has_fixed_start = log->keeping() || log->spec().kind == QueueKind::Log;
  if (wanted.offset > end || wanted.offset < (has_fixed_start ? first : 0)) {
    return {{wanted.index, ErrorCode::OffsetOutOfRange, end, end, first}};
  }
  return {{wanted.index, ErrorCode::None, end, end, first}, *log};
}

/// Appends the field `records`, and guesses at the next fetch if this one leaves the reader behind.
void write_records(Call& call, Harvest& harvest, Source& source, std::string_view topic,
                   const FetchRequest::Partition& wanted, std::vector<Forecast::Guess>& guesses) {
  Buffer& out = call.link.out();
  out.put<std::int32_t>(0);
  if (!source.log) return;
  const std::size_t start = out.size();
  Portion portion{source.log->id(), static_cast<std::uint32_t>(wanted.index),
                  static_cast<Offset>(wanted.offset), bounded(wanted.max_bytes)};
  const std::optional<Offset> redeemed =
      call.forecast.redeem(portion, harvest, call.handle.instant());
  const Offset next = redeemed ? *redeemed : harvest.read(*source.log, portion);
  store_big_endian(out.data() + start - 4, static_cast<std::int32_t>(out.size() - start));
  source.log->note_fetched(portion.partition, {portion.from, next});
  const bool is_far_behind =
      next > portion.from && source.head.high_watermark - next >= next - portion.from;
  portion.from = next;
  if (is_far_behind && guesses.size() < guesses_max)
    guesses.push_back({std::string(topic), portion});
}

Outcome park(Call& call, const FetchRequest& request, std::span<Source> sources,
             std::size_t size_wanted) {
  Memory& memory = call.memory;
  memory.size_wanted = size_wanted;
  for (Source& source : sources) {
    if (source.log)
      source.log->watch(source.head.index,
                        memory.watchers.emplace_back(call.link, memory.size_wanted));
  }
  if (!memory.was_parked) call.link.wake_after(Millis(request.max_wait_ms));
  return Outcome::Parked;
}

}  // namespace

Outcome serve(Call& call, FetchRequest& request) {
  // No session is ever granted, so only a full fetch can be served.
  if (request.session_epoch != 0 && request.session_epoch != -1)
    return call.answer(FetchResponse{{ErrorCode::FetchSessionIdNotFound}});
  call.memory.watchers.clear();
  std::vector<Source> sources;
  for (const auto& [name, partitions] : request.topics) {
    for (const auto& wanted : partitions) sources.push_back(open_source(call, name, wanted));
  }

  ResponseFrame frame(call.link, call.header);
  Harvest harvest(call.handle, call.link.out(), bounded(request.max_bytes));
  std::vector<Forecast::Guess> guesses;
  frame.write(FetchResponse::Head(), static_cast<std::int32_t>(request.topics.size()));
  auto source = sources.begin();
  for (const auto& [name, partitions] : request.topics) {
    frame.write(name, static_cast<std::int32_t>(partitions.size()));
    for (const auto& wanted : partitions) {
      frame.write(source->head);
      write_records(call, harvest, *source++, name, wanted, guesses);
    }
  }
  call.effort += harvest.size + harvest.effort;

  const std::size_t size_min = bounded(request.min_bytes);
  const bool has_failed = std::ranges::any_of(sources, [](const Source& it) { return !it.log; });
  const bool may_wait =
      request.max_wait_ms > 0 && (!call.memory.was_parked || call.link.has_alarm());
  if (harvest.size == 0 && harvest.is_loading && !has_failed) {
    frame.abandon();
    return Outcome::Stalled;
  }
  if (harvest.size < size_min && may_wait && !has_failed && !harvest.has_stopped &&
      !harvest.is_loading) {
    frame.abandon();
    return park(call, request, sources, size_min - harvest.size);
  }
  frame.finish();
  call.forecast.expect(std::move(guesses), bounded(request.max_bytes));
  return Outcome::Done;
}

}  // namespace koine::kafka
