#include "doors/kafka/forecast.h"

#include <algorithm>

namespace koine::kafka {

void Forecast::expect(std::vector<Guess> guesses, std::size_t size_max) {
  if (guesses.empty() || total_size_ - counted_size_ + size_max > total_size_max) {
    clear();
    return;
  }
  guesses_ = std::move(guesses);
  size_max_ = size_max;
  phase_ = Phase::Answering;
  link_.wake();
}

void Forecast::on_wake(HostHandle& handle) {
  switch (phase_) {
    case Phase::Idle: break;
    case Phase::Answering:
      // This wake comes before the answer is written to the socket.
      phase_ = Phase::Due;
      link_.wake();
      break;
    case Phase::Due: read(handle); break;
    case Phase::Read:
      if (handle.instant() >= stale_at_) clear();
      break;
  }
}

std::optional<Offset> Forecast::redeem(const Portion& portion, Harvest& harvest, Instant now) {
  const auto guess = std::ranges::find(guesses_, portion, &Guess::portion);
  if (phase_ != Phase::Read || now >= stale_at_ || guess == guesses_.end() || guess->size == 0)
    return std::nullopt;
  const bool is_adopted = guesses_.size() == 1
                              ? harvest.adopt_rest(bytes_, guess->start)
                              : harvest.adopt(bytes_.view().substr(guess->start, guess->size));
  if (!is_adopted) return std::nullopt;
  guess->size = 0;
  recount();
  return guess->next;
}

void Forecast::read(HostHandle& handle) {
  // Room for what comes before the records in a response.
  constexpr std::size_t head_size_max = 512;
  bytes_.clear();
  bytes_.extend(head_size_max);
  Harvest harvest(handle, bytes_, size_max_);
  for (Guess& guess : guesses_) {
    Answer<LogHandle> log = LogHandle::open(handle, guess.topic, Right::Read);
    if (!log || log->id() != guess.portion.queue) continue;
    guess.start = bytes_.size();
    harvest.has_stopped = false;
    guess.next = harvest.read(*log, guess.portion);
    // A portion that is not full may have grown by the time it is asked for.
    if (!harvest.has_stopped) bytes_.truncate(guess.start);
    guess.size = bytes_.size() - guess.start;
  }
  recount();
  phase_ = Phase::Read;
  stale_at_ = handle.instant() + lifetime;
  link_.wake_at(stale_at_);
}

void Forecast::clear() {
  phase_ = Phase::Idle;
  guesses_.clear();
  bytes_ = Buffer();
  recount();
}

void Forecast::recount() {
  total_size_ += bytes_.capacity() - std::exchange(counted_size_, bytes_.capacity());
}

}  // namespace koine::kafka
