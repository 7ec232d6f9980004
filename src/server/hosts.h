#pragma once

#include <list>
#include <memory>
#include <optional>

#include "core/host.h"
#include "journal/file/data_directory.h"
#include "server/config.h"
#include "server/definitions_loader.h"
#include "server/thread_worker.h"

namespace koine {

/// The virtual hosts that the broker serves, each on its file journal.
class Hosts {
 public:
  Hosts(EventLoop& loop, const Now& now);
  Hosts(const Hosts&) = delete;
  Hosts& operator=(const Hosts&) = delete;
  ~Hosts();

  /// Creates the data directory if it is missing. Fails if another process has it.
  Result<void> lock(const std::string& data_dir);
  /// Recovers each configured host and adds it to `gate`. Blocks. Requires: `lock` succeeded.
  Result<void> open(const Config& config, Gate& gate);
  /// Requires: `open` succeeded.
  Result<void> define(const Definitions& definitions, const AwaitDisk& await_disk);

  // These do for all the hosts what `Host` does for one.
  void advance();
  [[nodiscard]] Instant deadline() const;
  [[nodiscard]] std::uint64_t progress() const;
  [[nodiscard]] std::optional<Failure> failure() const;
  void stop();
  [[nodiscard]] bool have_stopped() const;

 private:
  struct Served {
    explicit Served(EventLoop& loop) : commits(loop, "koine-commit") {}

    /// Each host has its own, so that their syncs overlap.
    ThreadWorker commits;
    std::unique_ptr<Disk> disk;
    std::unique_ptr<Journal> journal;
    std::unique_ptr<Host> host;
  };

  Result<Host*> open_host(const std::string& name, const Config& config);

  EventLoop& loop_;
  const Now& now_;
  Codecs codecs_;
  std::optional<DataDirectory> directory_;
  ThreadWorker reads_;
  ThreadWorker housekeeping_;
  std::list<Served> served_;
};

}  // namespace koine
