#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/time.h"

namespace koine::bench {

/// What the first bytes of each body say.
struct Stamp {
  static constexpr std::size_t size = 16;
  static constexpr unsigned publisher_bits = 10;
  static constexpr unsigned sequence_bits = 38;
  static constexpr unsigned checksum_bits = 16;

  std::uint32_t publisher = 0;
  /// Counts from 0 the messages that this publisher sent to this queue.
  std::uint64_t sequence = 0;
  Instant sent_at;

  bool operator==(const Stamp&) const = default;
};

inline constexpr std::uint32_t publishers_max = 1U << Stamp::publisher_bits;
inline constexpr std::uint64_t sequences_max = std::uint64_t{1} << Stamp::sequence_bits;

/// The bodies of one size: a checksummed stamp, then filler that is the same in every run.
class Payload {
 public:
  /// Requires: `size` is at least `Stamp::size`.
  explicit Payload(std::size_t size);

  /// A body that is complete but for its stamp.
  [[nodiscard]] ByteView blank() const { return blank_; }

  static void write_stamp(char* body, const Stamp& stamp) {
    const std::uint64_t identity =
        (std::uint64_t{stamp.publisher} << Stamp::sequence_bits) | (stamp.sequence % sequences_max);
    const std::int64_t time = stamp.sent_at.time_since_epoch().count();
    store_big_endian(body, (identity << Stamp::checksum_bits) | checksum(identity, time));
    store_big_endian(body + 8, time);
  }

  /// The stamp, unless the body is damaged.
  [[nodiscard]] std::optional<Stamp> verify(ByteView body) const {
    if (body.size() != blank_.size()) return std::nullopt;
    if (body.substr(Stamp::size) != blank().substr(Stamp::size)) return std::nullopt;
    const auto head = load_big_endian<std::uint64_t>(body.data());
    const auto time = load_big_endian<std::int64_t>(body.data() + 8);
    const std::uint64_t identity = head >> Stamp::checksum_bits;
    if (static_cast<std::uint16_t>(head) != checksum(identity, time)) return std::nullopt;
    return Stamp{.publisher = static_cast<std::uint32_t>(identity >> Stamp::sequence_bits),
                 .sequence = identity % sequences_max,
                 .sent_at = Instant(Duration(time))};
  }

 private:
  static std::uint16_t checksum(std::uint64_t identity, std::uint64_t time) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    // The added one keeps a body of zeros from passing.
    const std::uint64_t mixed = (((identity + 1) * golden_ratio) ^ time) * golden_ratio;
    return static_cast<std::uint16_t>(mixed >> (64 - Stamp::checksum_bits));
  }

  std::string blank_;
};

}  // namespace koine::bench
