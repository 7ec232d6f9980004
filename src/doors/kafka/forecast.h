#pragma once

#include <vector>

#include "doors/kafka/harvest.h"

namespace koine::kafka {

/// A consumer has one fetch under way at a time. For one that is behind, this reads what it will
/// ask for next while it is busy with the last answer.
class Forecast {
 public:
  /// For all connections together, of which each has one response's worth at most.
  static constexpr std::size_t total_size_max = 16 * mebibyte;
  /// What has been read may have expired or gone since, so it is kept no longer than this.
  static constexpr Duration lifetime = std::chrono::milliseconds(50);

  /// Requires: both outlive this. It uses the link's alarm between requests.
  Forecast(Link& link, std::size_t& total_size) : link_(link), total_size_(total_size) {}
  Forecast(const Forecast&) = delete;
  Forecast& operator=(const Forecast&) = delete;
  ~Forecast() { clear(); }

  struct Guess {
    std::string topic;
    Portion portion;
    /// Among the bytes that have been read.
    std::size_t start = 0;
    std::size_t size = 0;
    Offset next = 0;
  };

  /// Replaces what it had. `size_max` is that of the whole response.
  void expect(std::vector<Guess> guesses, std::size_t size_max);
  [[nodiscard]] bool is_active() const { return phase_ != Phase::Idle; }
  /// Call it at each wake of the link while it is active.
  void on_wake(HostHandle& handle);
  void clear();
  /// Gives `harvest` what was read for exactly this, and says where that ends.
  std::optional<Offset> redeem(const Portion& portion, Harvest& harvest, Instant now);

 private:
  enum class Phase : std::uint8_t { Idle, Answering, Due, Read };

  void read(HostHandle& handle);
  void recount();

  Link& link_;
  std::size_t& total_size_;
  Phase phase_ = Phase::Idle;
  std::vector<Guess> guesses_;
  std::size_t size_max_ = 0;
  Buffer bytes_;
  /// What the buffer counts for in the total.
  std::size_t counted_size_ = 0;
  Instant stale_at_;
};

}  // namespace koine::kafka
