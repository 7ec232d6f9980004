#include "journal/file/checkpoint_file.h"

#include <algorithm>

#include "base/packing/crc32c.h"

namespace koine {
namespace {

using namespace file_format;

constexpr std::size_t slice_size = mebibyte;

std::optional<std::string> read_content(File& file, const FileHeader& header) {
  std::string content;
  content.reserve(header.content_size);
  std::uint32_t crc = 0;
  BlockBuffer slice(std::min(slice_size, header.content_size));
  while (content.size() < header.content_size) {
    const std::size_t size = std::min(slice.size(), header.content_size - content.size());
    if (!file.read(block_size + content.size(), {slice.data(), block_ceiling(size)})) {
      return std::nullopt;
    }
    crc = crc32c({slice.data(), size}, crc);
    content.append(slice.data(), size);
  }
  if (crc != header.content_crc) return std::nullopt;
  return content;
}

/// The index of the log between two checkpoints is far smaller than this allows for.
std::uint64_t space_after(const Store& store, std::size_t size) {
  return block_ceiling(block_size + (2 * size) + (store.segment_size() / 2));
}

Io<void> write_slices(const Store& store, std::size_t slot, FileHeader header,
                      const CheckpointPieces& pieces) {
  const auto opened = store.disk().open(checkpoint_name(slot), Disk::Mode::Write);
  KOINE_TRY(opened);
  File& file = **opened;
  std::size_t size = 0;
  for (const auto& piece : pieces) size += piece->size();
  // Finding no space must leave the old checkpoint as it is.
  KOINE_TRY(file.allocate(block_ceiling(block_size + size)));
  Buffer slice;
  const auto write_slice = [&]() -> Io<void> {
    KOINE_TRY(file.write(block_size + header.content_size, slice.view()));
    header.content_size += slice.size();
    header.content_crc = crc32c(slice.view(), header.content_crc);
    slice.clear();
    return {};
  };
  for (const auto& piece : pieces) {
    slice.append(*piece);
    if (slice.size() >= slice_size) KOINE_TRY(write_slice());
  }
  KOINE_TRY(write_slice());
  KOINE_TRY(file.write(0, encode(header)));
  KOINE_TRY(file.sync());
  const Io<std::uint64_t> present = file.size();
  if (present && *present > 4 * space_after(store, size)) {
    std::ignore = file.truncate(space_after(store, size));
  }
  allocate_checkpoints(store, size);
  return store.disk().sync_names();
}

}  // namespace

std::optional<StoredCheckpoint> load_checkpoint(const Store& store, std::size_t slot) {
  // After a failed sync the page cache still shows what never reached the disk.
  const auto opened = store.disk().open(checkpoint_name(slot), Disk::Mode::ReadDirect);
  if (!opened) return std::nullopt;
  File& file = **opened;
  const auto header = read_header(file, FileKind::Checkpoint);
  const Io<std::uint64_t> file_size = file.size();
  if (!header || header->identity != store.identity() || !file_size ||
      header->content_size > *file_size || header->number % block_size != FrameHeader::size) {
    return std::nullopt;
  }
  std::optional<std::string> records = read_content(file, *header);
  if (!records) return std::nullopt;
  return StoredCheckpoint{header->number, header->epoch, std::move(*records)};
}

void allocate_checkpoints(const Store& store, std::size_t size) {
  for (std::size_t slot = 0; slot < checkpoint_slots; ++slot) {
    const auto file = store.disk().open(checkpoint_name(slot), Disk::Mode::Write);
    if (file) std::ignore = (*file)->allocate(space_after(store, size));
  }
}

Result<void> write_checkpoint(const Store& store, std::size_t slot, Position at, Epoch epoch,
                              const CheckpointPieces& pieces) {
  const Io<void> written =
      write_slices(store, slot, {FileKind::Checkpoint, store.identity(), at, epoch}, pieces);
  if (!written) return store.disk().failure("write", checkpoint_name(slot), written.error());
  return {};
}

}  // namespace koine
