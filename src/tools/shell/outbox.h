#pragma once

#include <span>

#include "base/buffer.h"
#include "tools/shell/guid_list.h"
#include "tools/shell/queue.h"
#include "wire/bmq/data.h"

namespace koine::shell {

struct Outgoing {
  ByteView payload;
  /// As on the wire, in the new style.
  ByteView properties;
  bmq::Compression compression{};
};

/// Writes PUT events, and keeps each message that awaits an ACK so that it can be sent again.
class Outbox {
 public:
  struct Unacked {
    bmq::Guid guid{};
    /// Counts the messages that have asked for an ACK.
    std::uint64_t number = 0;
    Instant posted_at;
    std::string encoded;
  };

  Outbox();

  [[nodiscard]] bmq::GuidInfo guid_info() const;

  void post(Buffer& out, const Queue& queue, std::span<const Outgoing> messages);
  /// With the same GUIDs, by which the broker knows those that it has already.
  void post_again(Buffer& out) const;
  std::optional<Unacked> acknowledge(const bmq::Guid& guid);
  void clear();

  [[nodiscard]] std::size_t count() const { return unacked_.items().size(); }
  [[nodiscard]] bool is_full() const { return size_ >= size_max; }

 private:
  static constexpr std::size_t size_max = 16 * mebibyte;

  bmq::GuidGenerator guids_;
  Instant started_at_;
  Duration started_after_epoch_;
  GuidList<Unacked> unacked_;
  std::size_t size_ = 0;
  std::uint64_t last_number_ = 0;
};

}  // namespace koine::shell
