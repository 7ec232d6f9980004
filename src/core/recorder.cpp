#include "core/recorder.h"

#include "core/record_codec.h"

namespace koine {
namespace {

using namespace std::chrono_literals;

/// Leaves time for the sync itself within the 10 ms that unanswered records may wait.
constexpr Duration lazy_commit_interval = 5ms;
/// Damage to the last batch looks like a torn write, so an empty one follows it in a quiet moment.
constexpr Duration seal_delay = 100ms;
constexpr Duration room_retry_interval = 250ms;

}  // namespace

Recorder::Recorder(Journal& journal, const Journal::Claim& claim, State& state,
                   const HostLimits& limits, const Now& now)
    : journal_(journal),
      state_(state),
      now_(now),
      batch_size_max_(limits.batch_size),
      epoch_(claim.epoch),
      head_(claim.head),
      durable_(claim.head),
      tail_(limits.cache_size / 2),
      last_commit_(now.instant) {
  journal_.on_room([this] {
    retry_at_ = {};
    ++progress_;
  });
}

Answer<void> Recorder::admit(std::size_t size) {
  // One byte of a message in the reserve would keep a whole segment of it from being released.
  switch (
      journal_.reserve(open_->size() + size + stored_overhead_max, Journal::Purpose::Messages)) {
    case Journal::Room::Reserved: break;
    case Journal::Room::Coming: return Error::Busy;
    case Journal::Room::Full:
      wake_refused_at_ = std::min(wake_refused_at_, now_.instant + room_retry_interval);
      return Error::DiskFull;
  }
  if (open_->size() >= batch_size_max_) return Error::Busy;
  return {};
}

bool Recorder::is_disk_full() {
  return journal_.is_full() &&
         journal_.reserve(batch_size_max_, Journal::Purpose::Messages) != Journal::Room::Reserved;
}

bool Recorder::is_too_busy_to_copy(const Entry* entry) {
  if (entry == nullptr) return false;
  const Answer<void> room = admit(entry->size);
  return !room && room.error() == Error::Busy;
}

void Recorder::record(const record::Record& record) {
  close_run();
  record::write(open_->records, record);
  KOINE_CHECK(state_.apply(record));
}

void Recorder::record(const record::Published& record) {
  if (open_run_) close_run();
  record::write(open_->records, record);
  KOINE_CHECK(state_.apply(record));
}

void Recorder::record_settled(Lane& lane, Run run) {
  extend_run(true, lane.id, run);
  KOINE_CHECK(state_.apply(record::Settled{lane.id, run.first, run.size()}));
}

Taken& Recorder::record_delivered(Lane& lane, Offset offset) {
  extend_run(false, lane.id, Run::of(offset));
  Taken* taken = lane.take(offset);
  KOINE_CHECK(taken != nullptr);
  return *taken;
}

void Recorder::extend_run(bool settled, Id lane, Run run) {
  if (open_run_ && open_run_->settled == settled && open_run_->lane == lane &&
      open_run_->run.end == run.first) {
    open_run_->run.end = run.end;
    return;
  }
  close_run();
  open_run_ = {settled, lane, run};
}

void Recorder::close_run() {
  if (!open_run_) return;
  const auto [settled, lane, run] = *std::exchange(open_run_, std::nullopt);
  if (settled) {
    record::write(open_->records, record::Settled{lane, run.first, run.size()});
  } else {
    record::write(open_->records, record::Delivered{lane, run.first, run.size()});
  }
}

Entry Recorder::store(const StoredMessage& message) {
  const std::size_t offset = open_->payloads.size();
  write_stored(open_->payloads, message, head_ + offset);
  return {head_ + offset, static_cast<std::uint32_t>(open_->payloads.size() - offset),
          static_cast<std::uint32_t>(message.raw.body.size())};
}

Position Recorder::store_copy(ByteView stored, Position from) {
  const Position to = head_ + open_->payloads.size();
  copy_stored(open_->payloads, stored, from, to);
  return to;
}

std::optional<ByteView> Recorder::find(Extent extent) {
  if (extent.position >= head_) {
    return open_->payloads.view().substr(extent.position - head_, extent.size);
  }
  if (extent.position >= durable_) {
    return syncing_->payloads.view().substr(extent.position - durable_, extent.size);
  }
  return tail_.find(extent);
}

Instant Recorder::due() const {
  if (is_empty()) return needs_seal_ ? last_commit_ + seal_delay : never;
  if (demanded_ || is_crowded()) return last_commit_;
  return last_commit_ + lazy_commit_interval;
}

Instant Recorder::next_commit() const {
  return durable_ < head_ ? never : std::max(due(), retry_at_);
}

void Recorder::commit() {
  if (now_.instant >= wake_refused_at_) {
    wake_refused_at_ = never;
    ++progress_;
  }
  if (now_.instant < next_commit()) return;
  close_run();
  if (journal_.reserve(open_->size(), Journal::Purpose::Bookkeeping) != Journal::Room::Reserved) {
    retry_at_ = now_.instant + room_retry_interval;
    return;
  }
  std::swap(open_, syncing_);
  demanded_ = false;
  needs_seal_ = syncing_->size() > 0;
  last_commit_ = now_.instant;
  if (syncing_->size() >= batch_size_max_) ++progress_;
  head_ = journal_.append(epoch_, head_, *syncing_,
                          [this](const Journal::Outcome& outcome) { finish_append(outcome); });
}

void Recorder::finish_append(const Journal::Outcome& outcome) {
  ++progress_;
  if (outcome.kind != Journal::Outcome::Kind::Durable) {
    failure_ = Failure{outcome.reason};
    return;
  }
  tail_.add(durable_, syncing_->payloads.view());
  durable_ = head_;
  ++commit_count_;
  committed_size_ += syncing_->size();
  const bool quiet = syncing_->size() == 0;
  for (Buffer* buffer : {&syncing_->payloads, &syncing_->records}) {
    buffer->reset(quiet ? 0 : 2 * batch_size_max_);
  }
}

}  // namespace koine
