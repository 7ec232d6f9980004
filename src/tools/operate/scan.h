#pragma once

#include "base/time.h"
#include "tools/operate/api.h"
#include "tools/operate/commands.h"
#include "tools/operate/screen.h"

namespace koine::operate {

[[nodiscard]] Query query_of(const Selection& selection);
/// Whether it picks some messages only.
[[nodiscard]] bool has_conditions(const Selection& selection);

/// Goes through a queue's messages in short calls, and shows on standard error how far it is.
/// From its start, the first SIGINT or SIGTERM only stops it before the next call.
class Scan {
 public:
  /// An empty `cursor` is the beginning.
  Scan(Api& api, Request request, std::string cursor = {});
  Scan(const Scan&) = delete;
  Scan& operator=(const Scan&) = delete;
  ~Scan() { hide_progress(); }

  [[nodiscard]] bool is_finished() const { return is_finished_; }
  /// Asks for at most `limit` messages. Fails after a signal.
  Result<Json> next(std::optional<std::uint64_t> limit);

  /// `so_far` is as in `3 found`. Work that is soon over shows nothing.
  void show_progress(std::string_view so_far);
  /// Makes way for other output.
  void hide_progress();

  /// Where to go on from. Empty at the beginning and at the end.
  [[nodiscard]] const std::string& cursor() const { return cursor_; }
  [[nodiscard]] std::uint64_t scanned() const { return scanned_; }
  [[nodiscard]] bool was_interrupted() const { return was_interrupted_; }

 private:
  Api& api_;
  Request request_;
  std::string cursor_;
  Screen screen_;
  Instant progress_due_;
  std::uint64_t scanned_ = 0;
  std::uint64_t total_ = 0;
  bool is_finished_ = false;
  bool was_interrupted_ = false;
  bool is_line_shown_ = false;
};

}  // namespace koine::operate
