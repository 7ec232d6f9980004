#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "access/gate.h"
#include "core/host.h"
#include "support/fake_disk.h"
#include "support/manual_worker.h"

namespace koine::test {

struct InBroker;

/// A connection that a `TestBroker` drives, as the server drives a socket.
class Peer : public ListHook<InBroker> {
 public:
  virtual ~Peer() = default;

  /// Its share of one turn of the loop. False if it had nothing to do.
  virtual bool take_turn() = 0;
  /// The broker is going down: let go of every handle, and send nothing more.
  virtual void drop() = 0;
};

struct TestBrokerOptions {
  std::uint64_t seed = 1;
  std::size_t segment_size = 256 * kibibyte;
  HostOptions host{.name = "/"};
  DoorLimits door_limits;
  /// Stands between the journal and the disk, if set.
  std::function<std::unique_ptr<Disk>(Disk&)> wrap_disk;
  /// Stands between the host and the journal, if set.
  std::function<std::unique_ptr<Journal>(Journal&)> wrap_journal;
};

/// The real host, file journal and gate, on a fake disk, with a clock and workers that move only
/// when they are told to. It silences the log.
class TestBroker {
 public:
  explicit TestBroker(TestBrokerOptions options = {});
  TestBroker(const TestBroker&) = delete;
  TestBroker& operator=(const TestBroker&) = delete;
  ~TestBroker() { kill(); }

  /// Recovers from the disk. After a failure the broker is down, as if it had exited.
  Result<void> start();
  [[nodiscard]] bool is_up() const { return host_ != nullptr; }
  /// Whether a real process would be gone by now: the disk stopped it, or the journal failed.
  [[nodiscard]] bool has_died() const;

  // Each drops every peer.
  /// False if the stop could not be completed, and the broker was killed instead.
  bool stop();
  void kill();
  void cut_power(Unsynced fate = Unsynced::Scrambled);

  /// Runs host, workers and peers until none can do more at this instant, or the broker has died.
  /// The host gets a turn only when its deadline asks for one.
  void run();
  /// Moves both clocks, and runs at each deadline on the way.
  void advance(Duration duration);
  /// Moves both clocks and runs nothing, as if the process had been paused.
  void skip(Duration duration);
  void jump_wall_clock(Millis distance);

  /// `peer` stays until it is destroyed or dropped.
  void attach(Peer& peer) { peers_.push_back(peer); }

  /// Changes count from the next start.
  [[nodiscard]] TestBrokerOptions& options() { return options_; }
  [[nodiscard]] Codecs& codecs() { return codecs_; }
  [[nodiscard]] const Now& now() const { return now_; }
  [[nodiscard]] FakeDisk& disk() { return disk_; }
  [[nodiscard]] ManualWorker& commits() { return commits_; }
  [[nodiscard]] ManualWorker& reads() { return reads_; }
  [[nodiscard]] ManualWorker& housekeeping() { return housekeeping_; }

  // These require that the broker is up, and are new after each start.
  [[nodiscard]] Host& host() { return *host_; }
  [[nodiscard]] Journal& journal() { return *journal_; }
  [[nodiscard]] Gate& gate() { return gate_.value(); }

 private:
  bool take_turn();
  void drop_peers();

  TestBrokerOptions options_;
  Codecs codecs_;
  Now now_;
  Millis wall_offset_;
  FakeDisk disk_;
  ManualWorker commits_;
  ManualWorker reads_;
  ManualWorker housekeeping_;
  std::unique_ptr<Disk> wrapped_disk_;
  std::unique_ptr<Journal> journal_;
  std::unique_ptr<Journal> wrapped_journal_;
  std::unique_ptr<Host> host_;
  std::optional<Gate> gate_;
  List<Peer, InBroker> peers_;
};

}  // namespace koine::test
