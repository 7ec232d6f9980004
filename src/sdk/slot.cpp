#include "sdk/slot.h"

#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

using namespace std::chrono_literals;

constexpr Millis poll_wait = 1s;

// Fetching ahead pays only for quick jobs. Slow ones would wait here while other workers idle.
constexpr std::size_t window_for_quick_jobs = 128;
constexpr Duration quick_job_max = 2ms;
constexpr Duration slow_job_min = 200ms;
constexpr int quick_job_count_min = 16;

/// Lets go of a slot's mutex for as long as it lives, and says meanwhile what is running.
class Unlocked {
 public:
  Unlocked(std::unique_lock<std::mutex>& lock, const Delivery*& running, const Delivery& delivery)
      : lock_(lock), running_(running) {
    running_ = &delivery;
    lock_.unlock();
  }
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked() {
    lock_.lock();
    running_ = nullptr;
  }

 private:
  std::unique_lock<std::mutex>& lock_;
  const Delivery*& running_;
};

}  // namespace

Slot::Slot(Connection connection, const WorkerOptions& options, const Handlers& handlers,
           Shift& shift)
    : options_(options),
      handlers_(handlers),
      shift_(shift),
      rules_(options, connection.traits()),
      connection_(std::move(connection)),
      thread_([this] { work(); }) {}

void Slot::keep_alive() {
  const Lock lock(mutex_, std::try_to_lock);
  if (lock && connection_) connection_->keep_alive();
}

void Slot::abandon() {
  const Lock lock(mutex_, std::try_to_lock);
  if (!lock || !connection_ || running_ == nullptr) return;
  connection_->stop_receiving();
  const Outcome<void> outcome = connection_->give_back(*running_);
  if (outcome)
    warn("a job that was still running has been given back");
  else
    warn("a job that was still running could not be given back: {}", outcome.error().message);
  leave();
}

void Slot::work() {
  Lock lock(mutex_);
  try {
    while (connection_ && shift_.begin_receive()) or_throw(take_one(lock));
  } catch (const std::exception& error) {
    shift_.fail(error.what());
  }
  if (connection_) leave();
}

Outcome<void> Slot::take_one(Lock& lock) {
  const Millis idle = shift_.until().idle;
  const Millis wait = idle > Millis::zero() ? std::min(idle, poll_wait) : poll_wait;
  const Outcome<std::optional<Delivery>> received =
      connection_->receive(options_.queue, wait, window());
  KOINE_TRY(received);
  const bool is_taken = *received && shift_.stop_count() == 0;
  shift_.end_receive(is_taken, connection_->is_connected());
  if (!*received) return {};

  const Settlement settlement =
      is_taken ? decide(**received, lock) : Settlement{.fate = Settlement::Fate::GiveBack};
  if (connection_) {
    // Before the settlement, which would make room for one more. Only a slot that is certain to
    // leave may do so: another's reservation can come back.
    const bool is_last =
        shift_.stop_count() > 0 || shift_.taken_count() == shift_.until().deliveries;
    if (is_last) connection_->stop_receiving();
    settle(**received, settlement);
  }
  if (is_taken) shift_.end_delivery();
  return {};
}

Settlement Slot::decide(const Delivery& delivery, Lock& lock) {
  std::variant<Job, Settlement> examined = rules_.examine(delivery);
  Job* const job = std::get_if<Job>(&examined);
  if (job == nullptr) return std::get<Settlement>(std::move(examined));
  job->abandoned = shift_.abandonment.get_token();

  const Unlocked unlocked(lock, running_, delivery);
  return run(delivery, *job);
}

Settlement Slot::run(const Delivery& delivery, Job& job) {
  const Handlers::Handler* const handler = handlers_.find(rules_.route(delivery, job));
  for (;; ++job.attempts) {
    Settlement settlement;
    if (handler == nullptr) {
      settlement = rules_.unknown(delivery, job);
    } else {
      const Instant start = instant_now();
      const std::optional<JobFailure> failure = handlers_.run(*handler, job);
      note_duration(instant_now() - start);
      if (failure) settlement = rules_.failed(delivery, job, *failure);
    }
    // A handler that was told to give up has not failed.
    if (job.abandoned.stop_requested()) return {.fate = Settlement::Fate::GiveBack};
    if (settlement.fate != Settlement::Fate::Repeat) return settlement;
    write_warning(settlement.warning);
    if (!shift_.pause(settlement.parcel.delay)) return {.fate = Settlement::Fate::GiveBack};
  }
}

void Slot::settle(const Delivery& delivery, const Settlement& settlement) {
  using enum Settlement::Fate;
  if (!settlement.warning.empty()) write_warning(settlement.warning);
  const Outcome<void> outcome = connection_->settle(delivery, [&](Transport& transport) {
    switch (settlement.fate) {
      case Acknowledge: return transport.acknowledge({&delivery, 1});
      case Retry: return transport.retry(options_.queue, delivery, settlement.parcel);
      case DeadLetter:
        return transport.dead_letter(rules_.dead_letter_queue(), delivery, settlement.parcel);
      case Reject: return transport.reject(delivery, settlement.reason, settlement.warning);
      case Repeat:
      case GiveBack: return transport.give_back(delivery);
    }
    KOINE_UNREACHABLE();
  });
  if (!outcome)
    warn("a message on {} could not be settled, and will come again: {}", options_.queue,
         outcome.error().message);
  const bool is_unwritten = !outcome && outcome.error().kind != Fault::Kind::Expired &&
                            (settlement.fate == Retry || settlement.fate == DeadLetter);
  // Where a receipt lasts, the broker's own timer brings the message back.
  if (is_unwritten && !connection_->traits().has_lasting_receipts)
    std::ignore = connection_->give_back(delivery);
  const Millis pause = is_unwritten ? unsettled_pause : settlement.pause;
  if (pause > Millis::zero()) shift_.pause(pause);
}

std::size_t Slot::window() const {
  const bool is_far_from_end =
      shift_.remaining() / options_.concurrency > 2 * window_for_quick_jobs;
  const bool pays =
      quick_job_count_ >= quick_job_count_min && !connection_->traits().has_lease_timer;
  return pays && is_far_from_end ? window_for_quick_jobs : 1;
}

void Slot::note_duration(Duration duration) {
  if (duration <= quick_job_max)
    quick_job_count_ = std::min(quick_job_count_ + 1, 2 * quick_job_count_min);
  else
    quick_job_count_ = duration >= slow_job_min ? 0 : std::max(quick_job_count_ - 2, 0);
}

void Slot::leave() {
  connection_.reset();
  shift_.leave();
}

}  // namespace koine::sdk
