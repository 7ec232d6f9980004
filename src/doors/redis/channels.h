#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "base/bytes.h"
#include "base/time.h"
#include "doors/redis/refusal.h"

namespace koine::redis {

struct Session;

/// Publish and subscribe. A message goes to those who listen at that instant, and is not stored.
class Channels {
 public:
  enum Kind : std::uint8_t { Channel, Pattern };

  /// What one connection listens to.
  struct Subscriptions {
    std::array<std::set<std::string, std::less<>>, 2> by_kind;

    [[nodiscard]] std::size_t count() const { return by_kind[0].size() + by_kind[1].size(); }
  };

  using Audiences = std::map<std::string, std::set<Session*>, std::less<>>;

  static constexpr std::size_t name_size_max = 4 * kibibyte;
  /// For one connection.
  static constexpr std::size_t subscriptions_max = 100'000;
  /// Different ones in a host. Each is tried for each message.
  static constexpr std::size_t patterns_max = 10'000;
  /// A subscriber that has left this much unread is closed.
  static constexpr std::size_t unread_size_max = 32 * mebibyte;

  void subscribe(Session& session, Kind kind, ByteView name);
  void unsubscribe(Session& session, Kind kind, ByteView name);
  void unsubscribe_all(Session& session);
  /// Gives the number of deliveries.
  [[nodiscard]] Parsed<std::size_t> publish(ByteView channel, ByteView message, Millis time_max);

  [[nodiscard]] const Audiences& audiences(Kind kind) const { return audiences_.at(kind); }

 private:
  std::array<Audiences, 2> audiences_;
};

}  // namespace koine::redis
