#pragma once

#include <optional>
#include <vector>

#include "tools/bench/driver.h"

namespace koine::bench {

/// The publishers and consumers of a run, and the one loop that drives them.
/// The context and the drivers must outlive it.
class Traffic {
 public:
  explicit Traffic(Context& context) : context_(context) {}

  Result<void> open_publishers(Driver& driver);
  Result<void> open_consumers(Driver& driver);

  /// Returns when all is published, confirmed and delivered, or at the first fault.
  Result<void> run();

  Result<void> close_publishers();
  Result<void> close_consumers();

 private:
  Result<void> publish();
  Result<void> wait(Instant now, Instant deadline);
  Result<void> serve_publishers();
  Result<void> serve_consumers();

  /// How many more messages the backlog allows.
  [[nodiscard]] std::uint64_t backlog_room() const;
  [[nodiscard]] bool is_done(Instant now) const;
  [[nodiscard]] bool awaits_broker() const;
  [[nodiscard]] std::optional<std::string> blocked() const;
  [[nodiscard]] Failure explain_silence() const;

  Context& context_;
  std::vector<std::unique_ptr<Publisher>> publishers_;
  std::vector<std::unique_ptr<Consumer>> consumers_;
  /// The publishers' sockets, then the consumers'.
  std::vector<pollfd> sockets_;
  std::size_t first_publisher_ = 0;
};

}  // namespace koine::bench
