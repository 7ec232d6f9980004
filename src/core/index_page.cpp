#include "core/index_page.h"

#include <algorithm>

#include "base/byte_reader.h"

namespace koine {
namespace {

/// How an entry follows from the one before it.
struct Step {
  std::int64_t gap = 0;
  std::uint32_t size = 0;
  std::uint32_t overhead = 0;

  [[nodiscard]] Entry after(Position previous_end) const {
    return {previous_end + static_cast<Position>(gap), size, size - overhead};
  }
  bool operator==(const Step&) const = default;
};

// A run of equal steps starts with its length and these flags, then has the fields that changed.
constexpr std::uint64_t new_gap = 1;
constexpr std::uint64_t new_size = 2;
constexpr std::uint64_t new_overhead = 4;
constexpr unsigned flag_bits = 3;

std::uint64_t zigzag(std::int64_t number) {
  return (static_cast<std::uint64_t>(number) << 1) ^ static_cast<std::uint64_t>(number >> 63);
}

std::int64_t unzigzag(std::uint64_t number) {
  return static_cast<std::int64_t>((number >> 1) ^ (0 - (number & 1)));
}

void put_run(Buffer& out, const Step& step, std::uint64_t length, const Step& previous) {
  const std::uint64_t flags = (step.gap != previous.gap ? new_gap : 0) |
                              (step.size != previous.size ? new_size : 0) |
                              (step.overhead != previous.overhead ? new_overhead : 0);
  out.put_varint((length << flag_bits) | flags);
  if ((flags & new_gap) != 0) out.put_varint(zigzag(step.gap));
  if ((flags & new_size) != 0) out.put_varint(step.size);
  if ((flags & new_overhead) != 0) out.put_varint(step.overhead);
}

}  // namespace

std::optional<IndexPage> IndexPage::restore(const Slots& live, ByteView packed) {
  std::vector<Entry> entries;
  if (!unpack(packed, entries) || (live >> entries.size()).any()) return std::nullopt;
  IndexPage page;
  page.live_ = live;
  page.packed_ = std::make_shared<const std::string>(packed);
  for (std::size_t slot = 0; slot < entries.size(); ++slot) {
    if (live[slot]) page.include(entries[slot]);
  }
  return page;
}

void IndexPage::open(std::vector<Entry> storage) {
  entries_ = std::move(storage);
  entries_.clear();
  if (packed_) unpack(*packed_, entries_);
  open_ = true;
}

std::vector<Entry> IndexPage::close() {
  packed();
  open_ = false;
  return std::exchange(entries_, {});
}

std::vector<Entry> IndexPage::discard() { return std::exchange(*this, {}).entries_; }

const IndexPage::Packed& IndexPage::packed() {
  if (packed_) return packed_;
  Buffer out;
  Step written;
  Step step;
  std::uint64_t length = 0;
  Position end = 0;
  lowest_ = UINT64_MAX;
  highest_ = 0;
  for (std::size_t slot = 0; slot < entries_.size(); ++slot) {
    // A dead entry is never read, so it repeats the last step, which costs nothing.
    if (live_[slot]) {
      const Entry& entry = entries_[slot];
      include(entry);
      const Step next{static_cast<std::int64_t>(entry.position - end), entry.size,
                      entry.size - entry.body_size};
      if (next != step && length > 0) {
        put_run(out, step, std::exchange(length, 0), std::exchange(written, step));
      }
      step = next;
    }
    ++length;
    end = step.after(end).extent().end();
  }
  if (length > 0) put_run(out, step, length, written);
  packed_ = std::make_shared<const std::string>(out.view());
  return packed_;
}

void IndexPage::set(std::size_t slot, const Entry& entry) {
  if (slot >= entries_.size()) {
    entries_.resize(slot);
    entries_.push_back(entry);
  } else {
    entries_[slot] = entry;
  }
  live_.set(slot);
  packed_.reset();
  include(entry);
}

bool IndexPage::unpack(ByteView packed, std::vector<Entry>& entries) {
  ByteReader reader(packed);
  Step step;
  Position end = 0;
  while (!reader.at_end()) {
    const std::uint64_t head = reader.get_varint();
    if ((head & new_gap) != 0) step.gap = unzigzag(reader.get_varint());
    if ((head & new_size) != 0) step.size = static_cast<std::uint32_t>(reader.get_varint());
    if ((head & new_overhead) != 0) step.overhead = static_cast<std::uint32_t>(reader.get_varint());
    const std::uint64_t length = head >> flag_bits;
    if (length > capacity - entries.size()) return false;
    for (std::uint64_t count = 0; count < length; ++count) {
      end = entries.emplace_back(step.after(end)).extent().end();
    }
  }
  return reader.ok();
}

void IndexPage::include(const Entry& entry) {
  lowest_ = std::min(lowest_, entry.position);
  highest_ = std::max(highest_, entry.extent().end());
}

}  // namespace koine
