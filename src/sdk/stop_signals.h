#pragma once

namespace koine::sdk {

/// While any of these lives, SIGTERM and SIGINT are counted and do not end the process. The
/// handlers that were there come back with the end of the last.
class StopSignals {
 public:
  /// After `patience` of them, the next does what it would have done without this.
  explicit StopSignals(unsigned patience);
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;
  ~StopSignals();

  /// How many have come since this was made.
  [[nodiscard]] unsigned count() const;

 private:
  unsigned before_;
};

}  // namespace koine::sdk
