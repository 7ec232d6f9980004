#pragma once

#include <list>
#include <memory>
#include <optional>

#include "core/host.h"
#include "journal/file/data_directory.h"
#include "server/config.h"
#include "server/host_set.h"
#include "server/thread_worker.h"

namespace koine {

/// The virtual hosts that the broker has open, each on its file journal.
class Hosts final : public HostSet {
 public:
  Hosts(EventLoop& loop, const Now& now, const Config& config, Hooks hooks);
  Hosts(const Hosts&) = delete;
  Hosts& operator=(const Hosts&) = delete;
  ~Hosts() override;

  /// Creates the data directory if it is missing. Fails if another process has it.
  Result<void> open() override;
  [[nodiscard]] std::string place() const override;

  // These require that `open` succeeded.
  Result<std::vector<std::string>> host_names() const override;
  Result<Host*> open_host(const std::string& name,
                          std::shared_ptr<const Policies> policies) override;
  void delete_host(const std::string& name, std::function<void(Result<void>)> done) override;

  void advance() override;
  [[nodiscard]] Instant deadline() const override;
  [[nodiscard]] std::uint64_t progress() const override;
  [[nodiscard]] std::optional<Failure> failure() const override;
  void stop() override;
  [[nodiscard]] bool have_stopped() const override;

 private:
  /// One host's use of a worker. The host may be destroyed only while it has no job.
  class CountedWorker final : public Worker {
   public:
    CountedWorker(Worker& worker, std::size_t& job_count)
        : worker_(worker), job_count_(job_count) {}
    void submit(std::function<void()> job, std::function<void()> done) override;

   private:
    Worker& worker_;
    std::size_t& job_count_;
  };

  struct Served {
    Served(Hosts& all, std::string its_name)
        : name(std::move(its_name)),
          thread(all.loop_, "koine-commit"),
          commits(thread, job_count),
          reads(all.reads_, job_count),
          housekeeping(all.housekeeping_, job_count) {}

    std::string name;
    std::size_t job_count = 0;
    /// Each host has its own, so that their syncs overlap.
    ThreadWorker thread;
    CountedWorker commits;
    CountedWorker reads;
    CountedWorker housekeeping;
    std::unique_ptr<Disk> disk;
    std::unique_ptr<Journal> journal;
    std::unique_ptr<Host> host;
    /// Of one that is closed: what to call once it is deleted. Null once that has begun.
    std::function<void(Result<void>)> on_deleted;
  };

  Result<void> recover(Served& served, std::shared_ptr<const Policies> policies);
  void remove_files(Served& closed);

  EventLoop& loop_;
  const Now& now_;
  const Config& config_;
  const Hooks hooks_;
  Codecs codecs_;
  std::optional<DataDirectory> directory_;
  ThreadWorker reads_;
  ThreadWorker housekeeping_;
  std::list<Served> served_;
  /// They get no more turns, and go when their jobs are done.
  std::list<Served> closed_;
};

}  // namespace koine
