#include <unistd.h>

#include <cerrno>
#include <cstdio>

#include "base/buffer.h"
#include "tools/shell/console.h"
#include "tools/shell/signals.h"

namespace koine::shell {
namespace {

class PlainConsole final : public Console {
 public:
  Result<std::optional<std::string>> read_line(const Hooks& hooks) override {
    bool too_long = false;
    std::size_t end = input_.view().find('\n');
    while (end == ByteView::npos && !ended_ && !asked_to_leave()) {
      if (input_.size() > line_size_max) {
        too_long = true;
        input_.clear();
      }
      const std::size_t searched = input_.size();
      if (hooks.await_input()) read_more();
      end = input_.view().find('\n', searched);
    }
    if (asked_to_leave() || (input_.empty() && !too_long)) return std::nullopt;
    std::string line(input_.view().substr(0, end));
    input_.consume(std::min(line.size() + 1, input_.size()));
    if (too_long) return Failure{"A line is longer than 128 MiB, and was skipped"};
    return line;
  }

  void print(std::string_view lines) override {
    std::fwrite(lines.data(), 1, lines.size(), stdout);
    std::fflush(stdout);
  }

 private:
  void read_more() {
    constexpr std::size_t chunk_size = 64 * kibibyte;
    const ssize_t size = ::read(STDIN_FILENO, input_.reserve(chunk_size), chunk_size);
    if (size > 0) input_.extend(size);
    ended_ = size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN);
  }

  Buffer input_;
  bool ended_ = false;
};

}  // namespace

std::unique_ptr<Console> make_plain_console() { return std::make_unique<PlainConsole>(); }

}  // namespace koine::shell
