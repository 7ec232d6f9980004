#include "journal/file/posix_disk.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "base/ambient.h"

namespace koine {
namespace {

namespace fs = std::filesystem;

std::error_code last_error() { return {errno, std::generic_category()}; }

Io<void> outcome(int status) {
  if (status < 0) return last_error();
  return {};
}

Io<std::size_t> count_outcome(ssize_t count) {
  if (count < 0) return last_error();
  return static_cast<std::size_t>(count);
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { ::close(number_); }

  [[nodiscard]] int get() const { return number_; }

 private:
  int number_;
};

class PosixFile final : public File {
 public:
  explicit PosixFile(int descriptor) : file_(descriptor) {}

  Io<std::size_t> read_some(std::uint64_t offset, std::span<char> into) override {
    return count_outcome(
        ::pread(file_.get(), into.data(), into.size(), static_cast<off_t>(offset)));
  }

  Io<std::size_t> write_some(std::uint64_t offset, ByteView bytes) override {
    return count_outcome(
        ::pwrite(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset)));
  }

  Io<void> sync() override { return outcome(::fdatasync(file_.get())); }

  Io<void> allocate(std::uint64_t size) override {
    const int error = ::posix_fallocate(file_.get(), 0, static_cast<off_t>(size));
    if (error != 0) return std::error_code(error, std::generic_category());
    return {};
  }

  Io<void> truncate(std::uint64_t size) override {
    return outcome(::ftruncate(file_.get(), static_cast<off_t>(size)));
  }

  Io<std::uint64_t> size() override {
    struct stat status{};
    KOINE_TRY(outcome(::fstat(file_.get(), &status)));
    return static_cast<std::uint64_t>(status.st_size);
  }

 private:
  Descriptor file_;
};

class PosixDisk final : public Disk {
 public:
  PosixDisk(fs::path path, int descriptor) : path_(std::move(path)), directory_(descriptor) {}

  Io<void> lock() override { return outcome(::flock(directory_.get(), LOCK_EX | LOCK_NB)); }

  Io<std::vector<std::string>> list() override {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(path_, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
      names.push_back(entry->path().filename());
    }
    if (error) return error;
    return names;
  }

  Io<std::unique_ptr<File>> open(const std::string& name, Mode mode) override {
    int flags = O_CLOEXEC;
    if (mode == Mode::Write) flags |= O_RDWR | O_CREAT;
    if (mode == Mode::WriteDirect) flags |= O_RDWR;
    const int descriptor = ::openat(directory_.get(), name.c_str(), flags, S_IRUSR | S_IWUSR);
    if (descriptor < 0) return last_error();
    // A file system that refuses this, such as tmpfs, has nothing beneath its cache to reach.
    if (mode == Mode::ReadDirect || mode == Mode::WriteDirect) {
      ::fcntl(descriptor, F_SETFL, O_DIRECT);
    }
    return std::make_unique<PosixFile>(descriptor);
  }

  Io<void> rename(const std::string& from, const std::string& to) override {
    return outcome(::renameat(directory_.get(), from.c_str(), directory_.get(), to.c_str()));
  }

  Io<void> remove(const std::string& name) override {
    return outcome(::unlinkat(directory_.get(), name.c_str(), 0));
  }

  Io<void> sync_names() override { return outcome(::fsync(directory_.get())); }

  [[nodiscard]] Instant now() const override { return instant_now(); }

  [[nodiscard]] std::string path_of(const std::string& name) const override {
    return name.empty() ? path_ : path_ / name;
  }

 private:
  fs::path path_;
  Descriptor directory_;
};

Result<void> create_durably(const fs::path& directory) {
  std::error_code ignored;
  if (directory.empty() || fs::exists(directory, ignored)) return {};
  const fs::path parent = directory.parent_path();
  KOINE_TRY(create_durably(parent));
  if (::mkdir(directory.c_str(), S_IRWXU) < 0 && errno != EEXIST) {
    return Failure{fmt::format("cannot create {}: {}", directory.string(), last_error().message())};
  }
  return sync_directory(parent.empty() ? "." : parent);
}

}  // namespace

Result<std::unique_ptr<Disk>> open_posix_disk(const std::string& directory) {
  const int descriptor = ::open(directory.c_str(), O_DIRECTORY | O_CLOEXEC);
  if (descriptor < 0) {
    return Failure{fmt::format("cannot open {}: {}", directory, last_error().message())};
  }
  return std::make_unique<PosixDisk>(directory, descriptor);
}

Result<std::unique_ptr<Disk>> create_posix_disk(const std::string& directory) {
  KOINE_TRY(create_durably(directory));
  return open_posix_disk(directory);
}

Result<void> sync_directory(const std::string& path) {
  const auto disk = open_posix_disk(path);
  KOINE_TRY(disk);
  const Io<void> synced = (*disk)->sync_names();
  if (!synced) return (*disk)->failure("sync", "", synced.error());
  return {};
}

}  // namespace koine
