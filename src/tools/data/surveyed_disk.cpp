#include "tools/data/surveyed_disk.h"

namespace koine::data {
namespace {

using namespace file_format;

std::error_code read_only() { return std::make_error_code(std::errc::read_only_file_system); }

class FileInMemory final : public File {
 public:
  explicit FileInMemory(std::string bytes) : bytes_(std::move(bytes)) {}

  Io<std::size_t> read_some(std::uint64_t offset, std::span<char> into) override {
    return bytes_.copy(into.data(), into.size(), std::min<std::uint64_t>(offset, bytes_.size()));
  }
  Io<std::size_t> write_some(std::uint64_t, ByteView) override { return read_only(); }
  Io<void> sync() override { return read_only(); }
  Io<void> allocate(std::uint64_t) override { return read_only(); }
  Io<void> truncate(std::uint64_t) override { return read_only(); }
  Io<std::uint64_t> size() override { return bytes_.size(); }

 private:
  std::string bytes_;
};

class SurveyedDisk final : public Disk {
 public:
  SurveyedDisk(Disk& disk, const Survey& survey) : disk_(disk), survey_(survey) {}

  Io<void> lock() override { return disk_.lock(); }

  Io<std::vector<std::string>> list() override {
    std::vector<std::string> names{manifest_name};
    for (const auto& [segment, file] : survey_.segments) names.push_back(segment_name(segment));
    return names;
  }

  Io<std::unique_ptr<File>> open(const std::string& name, Mode mode) override {
    if (mode != Mode::Read && mode != Mode::ReadDirect) return read_only();
    if (name == manifest_name) {
      return std::make_unique<FileInMemory>(encode({FileKind::Manifest, survey_.identity}));
    }
    const std::optional<SegmentId> segment = parse_segment_name(name);
    if (!segment) return disk_.open(name, mode);
    const auto file = survey_.segments.find(*segment);
    if (file == survey_.segments.end()) {
      return std::make_error_code(std::errc::no_such_file_or_directory);
    }
    // A direct read would be refused at the ragged end of a truncated file.
    return disk_.open(file->second, survey_.faulted.contains(*segment) ? Mode::Read : mode);
  }

  Io<void> rename(const std::string&, const std::string&) override { return read_only(); }
  Io<void> remove(const std::string&) override { return read_only(); }
  Io<void> sync_names() override { return read_only(); }

  [[nodiscard]] std::string path_of(const std::string& name) const override {
    return disk_.path_of(name);
  }

 private:
  Disk& disk_;
  const Survey& survey_;
};

}  // namespace

std::unique_ptr<Disk> surveyed_disk(Disk& disk, const Survey& survey) {
  return std::make_unique<SurveyedDisk>(disk, survey);
}

}  // namespace koine::data
