#include "support/test_broker.h"

#include <algorithm>

#include "base/log/log.h"
#include "journal/file/file_journal.h"

namespace koine::test {
namespace {

using namespace std::chrono_literals;

constexpr Millis wall_clock_start = 1'700'000'000s;
constexpr Duration stop_time_max = 10s;
constexpr std::size_t turns_per_instant_max = 1'000'000;

}  // namespace

TestBroker::TestBroker(TestBrokerOptions options)
    : options_(std::move(options)), wall_offset_(wall_clock_start), disk_(options_.seed) {
  log::set_level(log::Level::Off);
  skip(1h);
}

Result<void> TestBroker::start() {
  KOINE_CHECK(!is_up());
  const auto open = [this]() -> Result<void> {
    if (options_.wrap_disk) wrapped_disk_ = options_.wrap_disk(disk_);
    auto journal =
        open_file_journal(wrapped_disk_ ? *wrapped_disk_ : disk_, {commits_, reads_, housekeeping_},
                          {options_.seed, options_.segment_size});
    KOINE_TRY(journal);
    journal_ = std::move(*journal);
    if (options_.wrap_journal) wrapped_journal_ = options_.wrap_journal(*journal_);
    auto host =
        Host::open(wrapped_journal_ ? *wrapped_journal_ : *journal_, options_.host, codecs_, now_);
    KOINE_TRY(host);
    host_ = std::move(*host);
    gate_.emplace(options_.door_limits).add_host(*host_);
    return {};
  };
  Result<void> opened = open();
  if (!opened) kill();
  return opened;
}

bool TestBroker::has_died() const { return disk_.has_stopped() || host_->failure().has_value(); }

bool TestBroker::stop() {
  drop_peers();
  host_->stop();
  const Instant end = now_.instant + stop_time_max;
  for (run(); !host_->has_stopped() && !has_died() && host_->deadline() < end;) {
    advance(host_->deadline() - now_.instant);
  }
  const bool has_stopped = host_->has_stopped() && !has_died();
  kill();
  return has_stopped;
}

void TestBroker::kill() {
  drop_peers();
  for (ManualWorker* worker : {&commits_, &reads_, &housekeeping_}) worker->abandon();
  gate_.reset();
  host_.reset();
  wrapped_journal_.reset();
  journal_.reset();
  wrapped_disk_.reset();
  disk_.end_process();
}

void TestBroker::cut_power(Unsynced fate) {
  kill();
  disk_.cut_power(fate);
}

void TestBroker::run() {
  for (std::size_t turns = 0; !has_died() && take_turn(); ++turns) {
    KOINE_CHECK(turns < turns_per_instant_max);
  }
}

void TestBroker::advance(Duration duration) {
  const Instant end = now_.instant + duration;
  for (run(); now_.instant < end && !has_died(); run()) {
    skip(std::min(end, host_->deadline()) - now_.instant);
  }
}

void TestBroker::skip(Duration duration) {
  now_.instant += duration;
  now_.wall =
      WallTime(wall_offset_ + std::chrono::duration_cast<Millis>(now_.instant.time_since_epoch()));
}

void TestBroker::jump_wall_clock(Millis distance) {
  wall_offset_ += distance;
  skip({});
}

bool TestBroker::take_turn() {
  bool has_worked = host_->deadline() <= now_.instant;
  if (has_worked) host_->advance();
  for (auto next = peers_.begin(); next != peers_.end();) has_worked |= (next++)->take_turn();
  for (ManualWorker* worker : {&commits_, &reads_, &housekeeping_}) {
    if (!has_died()) has_worked |= worker->step();
  }
  return has_worked;
}

void TestBroker::drop_peers() {
  while (!peers_.empty()) {
    Peer& peer = peers_.front();
    peers_.pop_front();
    peer.drop();
  }
}

}  // namespace koine::test
