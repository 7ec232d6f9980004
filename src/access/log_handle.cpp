#include "access/log_handle.h"

#include "base/base64.h"
#include "base/digest.h"
#include "base/utf8.h"
#include "core/host.h"

namespace koine {

Answer<LogHandle> LogHandle::open(HostHandle& handle, std::string_view queue,
                                  std::optional<Right> right) {
  KOINE_TRY(right ? handle.require_on_queue(*right, queue) : handle.check_any_right(queue));
  if (right == Right::Read || right == Right::Configure) KOINE_TRY(handle.open_queue(queue));
  // Another connection's exclusive queue is open to senders.
  Queue* found = handle.host_.state().find_queue(queue);
  if (found == nullptr) return Error::QueueNotFound;
  if (right) handle.host_.context().share(*found);
  if (right == Right::Read) handle.host_.topology().mark_used(*found);
  return LogHandle(handle, *found, right);
}

Answer<LogHandle> LogHandle::create(HostHandle& handle, std::string_view queue,
                                    std::uint32_t partitions, const Keeping& keeping) {
  // One for the work group and one for the keeper.
  if (!handle.host_.context().has_room_for_lanes(2 * std::size_t{partitions}))
    return Error::LimitReached;
  const QueueSpec spec{.implicit = true, .partitions = partitions};
  KOINE_TRY(handle.check_declare_queue(queue, spec));
  KOINE_TRY(handle.host_.recorder().admit_bookkeeping());
  const Answer<Queue*> made =
      handle.host_.topology().create_queue(queue, spec, handle.client(), keeping);
  KOINE_TRY(made);
  handle.hold_for(**made);
  return LogHandle(handle, **made, Right::Configure);
}

std::optional<std::string_view> LogHandle::note(std::string_view name) const {
  const auto found = queue_->notes.find(name);
  if (found == queue_->notes.end()) return std::nullopt;
  return found->second;
}

Answer<void> LogHandle::set_note(std::string_view name, std::optional<std::string_view> value) {
  KOINE_CHECK(right_.has_value());
  return handle_->write_note(*queue_, name, value);
}

Answer<void> LogHandle::admit_change() const {
  return handle_->host_.recorder().admit_bookkeeping();
}

bool LogHandle::are_notes_crowded() const {
  return handle_->host_.state().remarks_size() > remarks_size_max / 2;
}

std::optional<Offset> LogHandle::last(std::uint32_t partition) const {
  const MessageIndex& index = queue_->partitions.at(partition).index;
  if (index.first() == index.end()) return std::nullopt;
  Run candidates{index.first(), index.end()};
  while (candidates.size() > 1) {
    const Offset middle = candidates.first + (candidates.size() / 2);
    (index.first_from(middle) < index.end() ? candidates.first : candidates.end) = middle;
  }
  return candidates.first;
}

Run LogHandle::extent(std::uint32_t partition) {
  MessageIndex& index = queue_->partitions.at(partition).index;
  if (queue_->is_kept() && index.end() > 0) {
    const Recorder& recorder = handle_->host_.recorder();
    const Entry* last = index.find(index.end() - 1);
    handle_->hold(last != nullptr ? recorder.barrier_of(last->position) : recorder.barrier());
  }
  return {index.first(), index.end()};
}

std::uint64_t LogHandle::body_bytes(std::uint32_t partition) {
  return queue_->partitions.at(partition).index.body_bytes();
}

Answer<void> LogHandle::admit(std::uint64_t count, std::size_t body_size, std::size_t other_size) {
  // Its own framing, and the record that publishes it.
  constexpr std::size_t overhead = 96;
  Host& host = host_with(Right::Write);
  KOINE_TRY(handle_->admit(body_size + other_size + (count * (overhead + queue_->name.size()))));
  return host.publisher().check_room(*queue_, count, body_size);
}

std::string_view LogHandle::violation_of(Format format, ByteView head, ByteView body) {
  return host_with(Right::Write)
      .publisher()
      .violation_of(*queue_, {format, "", queue_->name, head, body}, &handle_->party_);
}

PublishReceipt LogHandle::append(Format format, ByteView head, ByteView body,
                                 PublishOptions options) {
  options.is_checked = true;
  options.may_wait = false;
  options.makes_durable = true;
  const std::uint32_t partition = options.partition.value_or(0);
  const Offset next = queue_->partitions.at(partition).index.end();
  PublishReceipt receipt =
      *host_with(Right::Write)
           .publisher()
           .send(*queue_, {format, "", queue_->name, head, body}, options, &handle_->party_);
  if (receipt.partition == 0 && receipt.offset == 0) {
    receipt.partition = partition;
    receipt.offset = next;
  }
  handle_->hold(receipt.barrier);
  return receipt;
}

std::optional<std::uint64_t> LogHandle::recall(const std::array<char, 16>& identity) {
  hold();
  return host_with(Right::Write)
      .state()
      .identities()
      .tag_of(Identities::key_of(queue_->id, identity), handle_->wall_time());
}

LogRead LogHandle::read(std::uint32_t partition, Offset& from, const LogVisitor& visit) {
  Host& host = host_with(Right::Read);
  return read_log(host.context(), host.leases(), queue_->partitions.at(partition), from, visit);
}

void LogHandle::watch(std::uint32_t partition, Watcher& watcher) {
  KOINE_CHECK(right_ == Right::Read);
  queue_->partitions.at(partition).watchers.push_back(watcher);
}

void LogHandle::note_fetched(std::uint32_t partition, Run run) {
  if (run.first >= run.end) return;
  const Context& context = host_with(Right::Read).context();
  context.count(*queue_, &Tally::delivered, run.size());
  handle_->party_.delivered_count += run.size();
  count_door(queue_->delivered_to, handle_->party_.door, run.size());
  context.history.note(queue_->partitions.at(partition),
                       {Happening::Fetched, run.first, run.size(), &handle_->party_});
}

Offset LogHandle::offset_near(std::uint32_t partition, WallTime time) const {
  return Logs::offset_of(queue_->partitions.at(partition),
                         {.kind = LogStart::Kind::AtTime, .time = time});
}

void LogHandle::set_keeping(const Keeping& keeping) {
  host_with(Right::Configure).topology().set_keeping(*queue_, keeping);
  hold();
}

void LogHandle::drop(std::uint32_t partition, Offset before) {
  host_with(Right::Configure).ageing().drop(queue_->partitions.at(partition), before);
  hold();
}

Answer<void> LogHandle::admit_growth(std::uint32_t count) const {
  const std::size_t added = count - std::min<std::size_t>(count, queue_->partitions.size());
  if (!handle_->host_.context().has_room_for_lanes(added * queue_->groups.size()))
    return Error::LimitReached;
  return admit_change();
}

void LogHandle::grow_to(std::uint32_t count) {
  while (queue_->partitions.size() < count)
    host_with(Right::Configure).topology().add_partition(*queue_);
  hold();
}

Host& LogHandle::host_with(Right right) const {
  KOINE_CHECK(right_ == right);
  return handle_->host_;
}

std::string_view ordering_key_for(ByteView key, std::string& spare) {
  if (key.size() <= name_size_max && is_utf8(key)) return key;
  spare = encode_base64(key.size() <= name_size_max / 2 ? key : view_of(md5(key)));
  return spare;
}

}  // namespace koine
