#include "journal/file/store.h"

#include <fmt/core.h>

#include <algorithm>

namespace koine {
namespace {

using namespace file_format;

Result<Identity> read_manifest(Disk& disk) {
  const auto file = disk.open(manifest_name, Disk::Mode::Read);
  if (!file) return disk.failure("open", manifest_name, file.error());
  const auto header = read_header(**file, FileKind::Manifest);
  if (!header && header.error() == HeaderFault::NewerVersion) {
    return Failure{fmt::format("{} was written by a newer Koine; this one reads formats up to {}",
                               disk.path_of(""), version)};
  }
  if (!header || header->identity.segment_size == 0 ||
      header->identity.segment_size % block_size != 0) {
    return Failure{fmt::format("{} is damaged", disk.path_of(manifest_name))};
  }
  return header->identity;
}

Io<void> write_header(Disk& disk, const std::string& name, const FileHeader& header,
                      std::uint64_t file_size) {
  const auto file = disk.open(name, Disk::Mode::Write);
  KOINE_TRY(file);
  KOINE_TRY((*file)->allocate(file_size));
  KOINE_TRY((*file)->write(0, encode(header)));
  return (*file)->sync();
}

}  // namespace

Result<Store> Store::open(Disk& disk, std::optional<Identity> identity_if_new) {
  KOINE_TRY(disk.claim());
  const auto names = disk.list();
  if (!names) return disk.failure("list", "", names.error());
  const auto has = [&](const char* name) { return std::ranges::count(*names, name) > 0; };
  if (has(manifest_name)) {
    const Result<Identity> identity = read_manifest(disk);
    KOINE_TRY(identity);
    return Store(disk, *identity);
  }
  const bool has_segments = std::ranges::any_of(
      *names, [](const std::string& name) { return parse_segment_name(name).has_value(); });
  if (!identity_if_new || (has_segments && !has(unfinished_manifest_name))) {
    return Failure{fmt::format("{} is missing", disk.path_of(manifest_name))};
  }
  const Store store(disk, *identity_if_new);
  KOINE_TRY(store.create());
  return store;
}

Result<void> Store::create() const {
  const auto begin = [&]() -> Io<void> {
    KOINE_TRY(write_header(*disk_, unfinished_manifest_name, {FileKind::Manifest, identity_},
                           block_size));
    return disk_->sync_names();
  };
  const auto finish = [&]() -> Io<void> {
    KOINE_TRY(disk_->rename(unfinished_manifest_name, manifest_name));
    return disk_->sync_names();
  };
  if (const Io<void> begun = begin(); !begun) {
    return disk_->failure("write", unfinished_manifest_name, begun.error());
  }
  for (SegmentId segment = 0; segment <= guard_segments; ++segment) {
    KOINE_TRY(prepare_segment(segment, std::nullopt));
  }
  if (const Io<void> finished = finish(); !finished) {
    return disk_->failure("write", manifest_name, finished.error());
  }
  return {};
}

Result<std::set<SegmentId>> Store::verified_segments() const {
  const auto names = disk_->list();
  if (!names) return disk_->failure("list", "", names.error());
  std::set<SegmentId> segments;
  for (const std::string& name : *names) {
    if (const auto segment = parse_segment_name(name)) segments.insert(*segment);
  }
  for (const SegmentId segment : segments) KOINE_TRY(verify_segment(segment));
  return segments;
}

Result<void> Store::verify_segment(SegmentId segment) const {
  const std::string name = segment_name(segment);
  const auto file = disk_->open(name, Disk::Mode::ReadDirect);
  if (!file) return disk_->failure("open", name, file.error());
  const auto fault = [&](std::string_view what) {
    return Failure{fmt::format("{} {}", disk_->path_of(name), what)};
  };
  const Io<std::uint64_t> size = (*file)->size();
  if (!size) return disk_->failure("measure", name, size.error());
  if (*size < block_size + segment_size()) {
    return fault(fmt::format("is truncated at byte {} of {}", *size, block_size + segment_size()));
  }
  const auto header = read_header(**file, FileKind::Segment);
  if (!header) {
    return fault(header.error() == HeaderFault::NewerVersion ? "was written by a newer Koine"
                                                             : "has a damaged header at byte 0");
  }
  if (header->identity != identity_) return fault("belongs to another store");
  if (header->number != segment) return fault("is a copy of " + segment_name(header->number));
  return {};
}

Result<void> Store::prepare_segment(SegmentId segment, std::optional<SegmentId> recycled) const {
  const Io<void> made = make_spare(segment, recycled);
  if (made) return {};
  // A half-allocated file would hold the last of the space. A whole one is kept for the next try,
  // as a full disk may not give its space back.
  const bool was_finished = static_cast<bool>(disk_->rename(segment_name(segment), spare_name));
  if (!was_finished && !recycled) std::ignore = disk_->remove(spare_name);
  return disk_->failure("create", segment_name(segment), made.error());
}

Io<void> Store::make_spare(SegmentId segment, std::optional<SegmentId> recycled) const {
  // The file goes by a third name while its header changes, so that no crash leaves a segment
  // whose name and header disagree.
  if (recycled) {
    KOINE_TRY(disk_->rename(segment_name(*recycled), spare_name));
    KOINE_TRY(disk_->sync_names());
  }
  KOINE_TRY(write_header(*disk_, spare_name, {FileKind::Segment, identity_, segment},
                         block_size + segment_size()));
  KOINE_TRY(disk_->rename(spare_name, segment_name(segment)));
  return disk_->sync_names();
}

std::string Store::describe(Position position) const {
  return fmt::format("{} at byte {}", disk_->path_of(segment_name(segment_of(position))),
                     file_offset_of(position));
}

}  // namespace koine
