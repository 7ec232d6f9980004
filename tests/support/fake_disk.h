#pragma once

#include <map>
#include <memory>
#include <vector>

#include "support/fake_inode.h"

namespace koine::test {

/// A directory in memory that knows what has been synced, and fails on demand. It refuses a direct
/// read or write that is not aligned, as Linux does. All its choices follow from the seed.
class FakeDisk final : public Disk {
 public:
  enum class Call : std::uint8_t {
    List,
    Open,
    Read,
    Write,
    Sync,
    Allocate,
    Truncate,
    Size,
    Rename,
    Remove,
    SyncNames,
  };

  struct Spot {
    std::string name;
    std::uint64_t offset = 0;
  };

  static constexpr std::size_t unlimited = SIZE_MAX;

  explicit FakeDisk(std::uint64_t seed = 1) : random_(seed) {}

  Io<void> lock() override;
  Io<std::vector<std::string>> list() override;
  Io<std::unique_ptr<File>> open(const std::string& name, Mode mode) override;
  Io<void> rename(const std::string& from, const std::string& to) override;
  Io<void> remove(const std::string& name) override;
  Io<void> sync_names() override;
  [[nodiscard]] std::string path_of(const std::string& name) const override;

  // The end of a process. Both require that its files are closed.

  /// Frees the lock and ends `stop_after` and `fail_once`. The page cache survives.
  void end_process();
  void cut_power(Unsynced fate = Unsynced::Scrambled);

  /// Lets `steps` more calls through. The process dies in the next, which does a part of its
  /// work at most, and from then on every call fails and changes nothing.
  void stop_after(std::uint64_t steps) { stop_at_ = steps_ + steps + 1; }
  [[nodiscard]] bool has_stopped() const { return steps_ >= stop_at_; }
  [[nodiscard]] std::uint64_t steps() const { return steps_; }

  // Faults that a process lives to see.

  /// Fails one such call on a file whose name contains `name_part`, after letting `skipped` pass.
  void fail_once(Call call, std::errc error, std::string name_part = {}, std::size_t skipped = 0);
  [[nodiscard]] bool has_failure_waiting() const { return !failures_.empty(); }
  void cancel_failures() { failures_.clear(); }
  /// Reads and writes are often cut short or interrupted.
  void set_stuttering(bool is_stuttering) { is_stuttering_ = is_stuttering; }
  /// How far each read moves `now()`.
  void set_read_time(Duration time) { read_time_ = time; }
  [[nodiscard]] Instant now() const override { return now_; }
  void set_capacity(std::size_t capacity) { capacity_ = capacity; }
  void fill_up() { capacity_ = used(); }
  void set_open_files_max(std::size_t count) { open_files_max_ = count; }

  // For a test to look at the files, and to damage them. Changes are durable at once.

  [[nodiscard]] std::size_t used() const;
  [[nodiscard]] std::size_t open_files() const { return open_files_; }
  [[nodiscard]] std::uint64_t count_of(Call call) const;
  [[nodiscard]] std::uint64_t bytes_read() const { return bytes_read_; }
  [[nodiscard]] std::uint64_t cached_read_count() const { return cached_read_count_; }
  [[nodiscard]] std::map<std::string, std::string> files() const;
  [[nodiscard]] std::vector<std::string> names() const;
  [[nodiscard]] FakeInode& inode(const std::string& name) { return *names_.at(name); }
  /// Every place where `bytes` has been synced.
  [[nodiscard]] std::vector<Spot> find(ByteView bytes) const;
  void put_file(const std::string& name, ByteView bytes);
  void lose_file(const std::string& name);

 private:
  class OpenFile;
  using Names = std::map<std::string, std::shared_ptr<FakeInode>>;

  /// A creation has no `from`, and a removal no `to`.
  struct NameChange {
    std::string from;
    std::string to;
    std::shared_ptr<FakeInode> inode;

    void apply(Names& names) const;
  };

  struct PlannedFailure {
    Call call{};
    std::errc error{};
    std::string name_part;
    std::size_t skipped = 0;
  };

  /// Counts a call, and fails it if that is planned.
  Io<void> begin(Call call, const std::string& name);
  void change_name(NameChange change);
  [[nodiscard]] std::size_t free_space() const;

  Random random_;
  Names names_;
  Names durable_names_;
  std::vector<NameChange> unsynced_changes_;
  std::vector<PlannedFailure> failures_;
  std::map<Call, std::uint64_t> counts_;
  std::uint64_t steps_ = 0;
  std::uint64_t bytes_read_ = 0;
  std::uint64_t cached_read_count_ = 0;
  Duration read_time_{};
  Instant now_;
  std::uint64_t stop_at_ = UINT64_MAX;
  std::size_t capacity_ = unlimited;
  std::size_t open_files_ = 0;
  std::size_t open_files_max_ = unlimited;
  bool is_locked_ = false;
  bool is_stuttering_ = false;
};

}  // namespace koine::test
