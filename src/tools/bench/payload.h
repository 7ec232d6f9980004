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
  /// In base64.
  static constexpr std::size_t text_size = 24;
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
  /// Text is for SQS, which carries nothing else. Requires: `size` has room for the stamp.
  explicit Payload(std::size_t size, bool is_text = false);

  /// A body that is complete but for its stamp.
  [[nodiscard]] ByteView blank() const { return body_; }

  /// `body` is a copy of `blank()`.
  void write_stamp(char* body, const Stamp& stamp) const {
    is_text_ ? write_text_stamp(body, stamp) : write_binary_stamp(body, stamp);
  }

  /// A whole body, which lasts until the next call.
  [[nodiscard]] ByteView stamped(const Stamp& stamp) {
    write_stamp(body_.data(), stamp);
    return body_;
  }

  /// The stamp, unless the body is damaged.
  [[nodiscard]] std::optional<Stamp> verify(ByteView body) const {
    const std::size_t filler = is_text_ ? Stamp::text_size : Stamp::size;
    if (body.size() != body_.size()) return std::nullopt;
    if (body.substr(filler) != blank().substr(filler)) return std::nullopt;
    return is_text_ ? read_text_stamp(body) : read_binary_stamp(body);
  }

 private:
  static void write_text_stamp(char* body, const Stamp& stamp);
  static std::optional<Stamp> read_text_stamp(ByteView body);

  static void write_binary_stamp(char* body, const Stamp& stamp) {
    const std::uint64_t identity =
        (std::uint64_t{stamp.publisher} << Stamp::sequence_bits) | (stamp.sequence % sequences_max);
    const std::int64_t time = stamp.sent_at.time_since_epoch().count();
    store_big_endian(body, (identity << Stamp::checksum_bits) | checksum(identity, time));
    store_big_endian(body + 8, time);
  }

  static std::optional<Stamp> read_binary_stamp(ByteView body) {
    const auto head = load_big_endian<std::uint64_t>(body.data());
    const auto time = load_big_endian<std::int64_t>(body.data() + 8);
    const std::uint64_t identity = head >> Stamp::checksum_bits;
    if (static_cast<std::uint16_t>(head) != checksum(identity, time)) return std::nullopt;
    return Stamp{.publisher = static_cast<std::uint32_t>(identity >> Stamp::sequence_bits),
                 .sequence = identity % sequences_max,
                 .sent_at = Instant(Duration(time))};
  }

  static std::uint16_t checksum(std::uint64_t identity, std::uint64_t time) {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    // The added one keeps a body of zeros from passing.
    const std::uint64_t mixed = (((identity + 1) * golden_ratio) ^ time) * golden_ratio;
    return static_cast<std::uint16_t>(mixed >> (64 - Stamp::checksum_bits));
  }

  std::string body_;
  bool is_text_;
};

}  // namespace koine::bench
