#include "support/fake_disk.h"

#include <algorithm>

namespace koine::test {

using std::errc;
using std::make_error_code;

class FakeDisk::OpenFile final : public File {
 public:
  OpenFile(FakeDisk& disk, const std::string& name, Mode mode)
      : disk_(disk),
        name_(name),
        inode_(disk.names_.at(name)),
        direct_(mode == Mode::ReadDirect || mode == Mode::WriteDirect),
        writable_(mode == Mode::Write || mode == Mode::WriteDirect) {
    ++disk_.open_files_;
  }
  ~OpenFile() override { --disk_.open_files_; }

  Io<std::size_t> read_some(std::uint64_t offset, std::span<char> into) override {
    KOINE_TRY(disk_.begin(Call::Read, name_));
    const Io<std::size_t> count = granted(offset, {into.data(), into.size()});
    KOINE_TRY(count);
    disk_.bytes_read_ += *count;
    if (!direct_) ++disk_.cached_read_count_;
    disk_.now_ += disk_.read_time_;
    return inode_->read(offset, into.first(*count), direct_);
  }

  Io<std::size_t> write_some(std::uint64_t offset, ByteView bytes) override {
    if (!writable_) return make_error_code(errc::bad_file_descriptor);
    const bool had_stopped = disk_.has_stopped();
    if (const Io<void> begun = disk_.begin(Call::Write, name_); !begun) {
      const ByteView part = bytes.substr(0, block_floor(disk_.random_.below(bytes.size() + 1)));
      if (!had_stopped && offset + part.size() <= inode_->size() && !part.empty()) {
        inode_->write(offset, part, direct_);
      }
      return begun.error();
    }
    const Io<std::size_t> count = granted(offset, bytes);
    KOINE_TRY(count);
    if (offset + *count > size_max()) return make_error_code(errc::no_space_on_device);
    inode_->write(offset, bytes.substr(0, *count), direct_);
    return *count;
  }

  Io<void> sync() override {
    const Io<void> begun = disk_.begin(Call::Sync, name_);
    if (begun) {
      inode_->sync();
    } else if (!disk_.has_stopped()) {
      inode_->fail_sync(disk_.random_);
    }
    return begun;
  }

  Io<void> allocate(std::uint64_t size) override {
    if (!writable_) return make_error_code(errc::bad_file_descriptor);
    KOINE_TRY(disk_.begin(Call::Allocate, name_));
    // A file system keeps what it had found by the time it ran out.
    const std::size_t reached = size <= size_max() ? size : block_floor(size_max());
    if (reached > inode_->size()) inode_->resize(reached);
    if (reached < size) return make_error_code(errc::no_space_on_device);
    return {};
  }

  Io<void> truncate(std::uint64_t size) override {
    if (!writable_) return make_error_code(errc::bad_file_descriptor);
    KOINE_TRY(disk_.begin(Call::Truncate, name_));
    inode_->resize(size);
    return {};
  }

  Io<std::uint64_t> size() override {
    KOINE_TRY(disk_.begin(Call::Size, name_));
    return inode_->size();
  }

 private:
  /// How much of a read or write is done by this call.
  Io<std::size_t> granted(std::uint64_t offset, ByteView memory) {
    const auto address = reinterpret_cast<std::uintptr_t>(memory.data());
    if (direct_ && (offset | memory.size() | address) % block_size != 0) {
      return make_error_code(errc::invalid_argument);
    }
    if (!disk_.is_stuttering_ || memory.empty() || disk_.random_.one_in(2)) return memory.size();
    if (disk_.random_.one_in(2)) return make_error_code(errc::interrupted);
    const std::size_t count = disk_.random_.between(1, memory.size());
    return direct_ ? block_ceiling(count) : count;
  }

  [[nodiscard]] std::size_t size_max() const { return inode_->size() + disk_.free_space(); }

  FakeDisk& disk_;
  const std::string name_;
  const std::shared_ptr<FakeInode> inode_;
  const bool direct_;
  const bool writable_;
};

Io<void> FakeDisk::lock() {
  if (std::exchange(is_locked_, true)) return make_error_code(errc::operation_would_block);
  return {};
}

Io<std::vector<std::string>> FakeDisk::list() {
  KOINE_TRY(begin(Call::List, ""));
  return names();
}

Io<std::unique_ptr<File>> FakeDisk::open(const std::string& name, Mode mode) {
  KOINE_TRY(begin(Call::Open, name));
  if (open_files_ >= open_files_max_) return make_error_code(errc::too_many_files_open);
  if (!names_.contains(name)) {
    if (mode != Mode::Write) return make_error_code(errc::no_such_file_or_directory);
    change_name({"", name, std::make_shared<FakeInode>()});
  }
  return std::make_unique<OpenFile>(*this, name, mode);
}

Io<void> FakeDisk::rename(const std::string& from, const std::string& to) {
  KOINE_TRY(begin(Call::Rename, from));
  if (!names_.contains(from)) return make_error_code(errc::no_such_file_or_directory);
  change_name({from, to, names_.at(from)});
  return {};
}

Io<void> FakeDisk::remove(const std::string& name) {
  KOINE_TRY(begin(Call::Remove, name));
  if (!names_.contains(name)) return make_error_code(errc::no_such_file_or_directory);
  change_name({name, "", names_.at(name)});
  return {};
}

Io<void> FakeDisk::sync_names() {
  KOINE_TRY(begin(Call::SyncNames, ""));
  durable_names_ = names_;
  unsynced_changes_.clear();
  return {};
}

std::string FakeDisk::path_of(const std::string& name) const {
  return name.empty() ? "/data" : "/data/" + name;
}

void FakeDisk::end_process() {
  KOINE_CHECK(open_files_ == 0);
  is_locked_ = false;
  stop_at_ = UINT64_MAX;
  failures_.clear();
}

void FakeDisk::cut_power(Unsynced fate) {
  end_process();
  for (const NameChange& change : std::exchange(unsynced_changes_, {})) {
    if (fate == Unsynced::Kept || (fate == Unsynced::Scrambled && random_.one_in(2))) {
      change.apply(durable_names_);
    }
  }
  names_ = durable_names_;
  for (const auto& [name, inode] : names_) inode->cut_power(fate, random_);
}

void FakeDisk::fail_once(Call call, errc error, std::string name_part, std::size_t skipped) {
  failures_.push_back({call, error, std::move(name_part), skipped});
}

std::size_t FakeDisk::used() const {
  std::size_t total = 0;
  for (const auto& [name, inode] : names_) total += inode->size();
  return total;
}

std::uint64_t FakeDisk::count_of(Call call) const {
  const auto count = counts_.find(call);
  return count == counts_.end() ? 0 : count->second;
}

std::map<std::string, std::string> FakeDisk::files() const {
  std::map<std::string, std::string> files;
  for (const auto& [name, inode] : names_) files[name] = inode->visible();
  return files;
}

std::vector<std::string> FakeDisk::names() const {
  std::vector<std::string> names;
  for (const auto& [name, inode] : names_) names.push_back(name);
  return names;
}

std::vector<FakeDisk::Spot> FakeDisk::find(ByteView bytes) const {
  std::vector<Spot> spots;
  for (const auto& [name, inode] : names_) {
    const std::string& synced = inode->durable();
    for (auto at = synced.find(bytes); at != std::string::npos; at = synced.find(bytes, at + 1)) {
      spots.push_back({name, at});
    }
  }
  return spots;
}

void FakeDisk::put_file(const std::string& name, ByteView bytes) {
  const auto inode = std::make_shared<FakeInode>();
  inode->write(0, bytes, false);
  inode->sync();
  names_[name] = durable_names_[name] = inode;
}

void FakeDisk::lose_file(const std::string& name) {
  KOINE_CHECK(names_.erase(name) == 1);
  durable_names_.erase(name);
}

void FakeDisk::NameChange::apply(Names& names) const {
  if (!from.empty()) {
    // An earlier change may have been lost, but a file still has one name at most.
    std::erase_if(names, [this](const auto& entry) { return entry.second == inode; });
  }
  if (!to.empty()) names[to] = inode;
}

Io<void> FakeDisk::begin(Call call, const std::string& name) {
  ++steps_;
  // Not an I/O error, which would make a process that is already dead give up its messages.
  if (has_stopped()) return make_error_code(errc::operation_canceled);
  ++counts_[call];
  for (auto failure = failures_.begin(); failure != failures_.end(); ++failure) {
    if (failure->call != call || name.find(failure->name_part) == std::string::npos) continue;
    if (failure->skipped-- > 0) continue;
    const errc error = failure->error;
    failures_.erase(failure);
    return make_error_code(error);
  }
  return {};
}

void FakeDisk::change_name(NameChange change) {
  change.apply(names_);
  unsynced_changes_.push_back(std::move(change));
}

std::size_t FakeDisk::free_space() const {
  if (capacity_ == unlimited) return unlimited / 2;
  return capacity_ - std::min(capacity_, used());
}

}  // namespace koine::test
