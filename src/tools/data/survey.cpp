#include "tools/data/survey.h"

#include <fmt/core.h>

#include <algorithm>

#include "journal/file/checkpoint_file.h"
#include "journal/file/file_journal.h"

namespace koine::data {
namespace {

using namespace file_format;

struct Seen {
  std::string name;
  FileKind kind{};
  /// The segment or the slot that the name stands for.
  std::uint64_t number = 0;
  std::uint64_t size = 0;
  std::optional<FileHeader> header;
  bool is_blank = false;
};

std::optional<Seen> recognise(const std::string& name) {
  if (name == manifest_name) return Seen{name, FileKind::Manifest};
  if (const auto segment = parse_segment_name(name)) return Seen{name, FileKind::Segment, *segment};
  for (std::size_t slot = 0; slot < checkpoint_slots; ++slot) {
    if (name == checkpoint_name(slot)) return Seen{name, FileKind::Checkpoint, slot};
  }
  return std::nullopt;
}

Result<void> look_at(Disk& disk, Seen& seen) {
  const auto file = disk.open(seen.name, Disk::Mode::Read);
  if (!file) return disk.failure("open", seen.name, file.error());
  const Io<std::uint64_t> size = (*file)->size();
  if (!size) return disk.failure("measure", seen.name, size.error());
  seen.size = *size;
  const auto header = read_header(**file, seen.kind);
  if (!header && header.error() == HeaderFault::NewerVersion) {
    return Failure{fmt::format("{} was written by a newer Koine; this one reads formats up to {}",
                               disk.path_of(seen.name), version)};
  }
  const std::uint64_t segment_size = header ? header->identity.segment_size : 0;
  if (segment_size > 0 && segment_size % block_size == 0) seen.header = *header;
  std::string block(std::min<std::uint64_t>(seen.size, block_size), 0);
  seen.is_blank = (*file)->read(0, block) && block.find_first_not_of('\0') == std::string::npos;
  return {};
}

file_format::Identity elect(const std::vector<Seen>& files) {
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> votes;
  for (const Seen& seen : files) {
    if (!seen.header) continue;
    const auto [store_id, segment_size] = seen.header->identity;
    // The manifest breaks a tie.
    votes[{store_id, segment_size}] += seen.kind == FileKind::Manifest ? 3 : 2;
  }
  if (votes.empty()) return {0, FileJournalOptions{}.segment_size};
  const auto winner = std::ranges::max_element(votes, {}, [](const auto& it) { return it.second; });
  return {winner->first.first, winner->first.second};
}

void judge_segment(const Disk& disk, const Seen& seen, Survey& survey) {
  const auto fault = [&](std::uint64_t byte, std::string what) {
    survey.faults.push_back({disk.path_of(seen.name), byte, std::move(what)});
    survey.faulted.insert(seen.number);
  };
  const std::uint64_t whole_size = block_size + survey.identity.segment_size;
  if (seen.header && seen.header->identity != survey.identity) {
    // A message's checksum does not cover the store, so a stranger's could pass for ours.
    fault(0, "the segment belongs to another store");
  } else if (seen.header && seen.header->number != seen.number) {
    fault(0, "the segment is a copy of " + segment_name(seen.header->number));
    survey.segments.try_emplace(seen.header->number, seen.name);
  } else if (seen.number > INT64_MAX / whole_size) {
    fault(0, "no segment has such a number");
  } else {
    survey.segments[seen.number] = seen.name;
    if (seen.size < whole_size) {
      fault(seen.size, fmt::format("the segment is truncated; it had {} bytes", whole_size));
    } else if (!seen.header) {
      fault(0, "the segment's header is damaged");
    }
  }
}

void judge_manifest(const Disk& disk, const std::vector<Seen>& files, Survey& survey) {
  const auto manifest = std::ranges::find(files, FileKind::Manifest, &Seen::kind);
  const auto fault = [&](const char* what) {
    survey.faults.push_back({disk.path_of(manifest_name), 0, what});
  };
  if (manifest == files.end()) {
    fault("the manifest is missing");
  } else if (!manifest->header) {
    fault("the manifest is damaged");
  } else if (manifest->header->identity != survey.identity) {
    fault("the manifest belongs to another store");
  }
}

}  // namespace

Result<Survey> survey_files(Disk& disk) {
  auto names = disk.list();
  if (!names) return disk.failure("list", "", names.error());
  std::ranges::sort(*names);
  std::vector<Seen> files;
  for (const std::string& name : *names) {
    std::optional<Seen> seen = recognise(name);
    if (!seen) continue;
    KOINE_TRY(look_at(disk, *seen));
    files.push_back(std::move(*seen));
  }
  const auto has = [&](const char* name) { return std::ranges::count(*names, name) > 0; };
  Survey survey{
      .identity = elect(files),
      .is_unborn = files.empty() || (!has(manifest_name) && has(unfinished_manifest_name))};
  if (survey.is_unborn) return survey;
  judge_manifest(disk, files, survey);
  for (const Seen& seen : files) {
    if (seen.kind == FileKind::Segment) judge_segment(disk, seen, survey);
    if (seen.kind == FileKind::Checkpoint && !seen.is_blank)
      survey.used_slots.push_back(seen.number);
  }
  return survey;
}

}  // namespace koine::data
