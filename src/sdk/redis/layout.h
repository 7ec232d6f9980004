#pragma once

#include "sdk/redis/client.h"
#include "sdk/redis/settings.h"
#include "sdk/transport/transport.h"

namespace koine::sdk::redis {

/// A delivery's receipt is a `std::shared_ptr` to this.
struct Reservation {
  std::string queue;
  /// What stands for the message in the sorted set of deadlines.
  std::string member;
  /// The unsettled deliveries that it stands for. Equal messages may have the same member.
  std::int64_t holder_count = 1;
  /// A settlement was sent and not answered, so it may be that one which has removed the member.
  bool is_in_doubt = false;
};

struct Reserved {
  /// Without its receipt.
  Delivery delivery;
  std::string member;
};

/// What is written as a reservation ends.
struct Successor {
  std::string_view queue;
  const Parcel& parcel;
  bool is_retry = false;
};

/// Which keys hold a queue, and the commands that move messages between them. Does no I/O. Redis
/// undoes nothing when a script fails, so each script adds a message before it removes it.
class Layout {
 public:
  virtual ~Layout() = default;

  [[nodiscard]] virtual Traits traits() const = 0;

  [[nodiscard]] virtual Outcome<Command> push(std::string_view queue, const Parcel& parcel,
                                              WallTime now) const = 0;

  /// Makes ready what has fallen due, and what has been reserved for too long.
  [[nodiscard]] virtual Command recover(std::string_view queue, WallTime now) const = 0;

  /// Its answer has no texts if the queue is empty.
  [[nodiscard]] virtual Command reserve(std::string_view queue, WallTime now) const = 0;
  [[nodiscard]] virtual Reserved read_reserved(std::vector<std::string> texts) const = 0;

  /// Blocks until a message may be ready, and takes none. Its answer has no texts at the timeout.
  [[nodiscard]] virtual Command await(std::string_view queue, std::string seconds) const = 0;

  /// Is answered by 1, or by 0 if the reservation is gone and nothing was changed.
  [[nodiscard]] virtual Command settle(const Reservation& reservation, const Successor* successor,
                                       WallTime now) const = 0;
};

/// A list `<q>`, with `<q>:processing` and `<q>:processing:deadlines`.
[[nodiscard]] std::unique_ptr<Layout> make_legacy_layout(Settings settings);

/// A list `queues:<q>`, with `:delayed`, `:reserved` and `:notify`.
[[nodiscard]] std::unique_ptr<Layout> make_laravel_layout(Settings settings);

[[nodiscard]] inline std::unique_ptr<Layout> make_layout(const Settings& settings) {
  return settings.is_laravel ? make_laravel_layout(settings) : make_legacy_layout(settings);
}

/// Scores are whole Unix seconds: `now` rounded down, and `delay` rounded up.
[[nodiscard]] inline std::string score(WallTime now, Millis delay = {}) {
  using std::chrono::seconds;
  return std::to_string(std::chrono::floor<seconds>(now.time_since_epoch()).count() +
                        std::chrono::ceil<seconds>(delay).count());
}

[[nodiscard]] inline std::string deadline_score(WallTime now, const Settings& settings) {
  return settings.retry_after ? score(now, *settings.retry_after) : "+inf";
}

}  // namespace koine::sdk::redis
