#include <fmt/core.h>
#include <histedit.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <clocale>
#include <csignal>
#include <cwchar>
#include <filesystem>

#include "base/ambient.h"
#include "tools/shell/console.h"
#include "tools/shell/signals.h"
#include "tools/shell/text.h"

namespace koine::shell {
namespace {

constexpr int history_lines_max = 1000;

/// Empty if there is nowhere to keep one.
std::filesystem::path history_file() {
  const std::filesystem::path state = environment_variable("XDG_STATE_HOME");
  const std::filesystem::path home = environment_variable("HOME");
  if (!state.empty()) return state / "koine/shell_history";
  if (!home.empty()) return home / ".local/state/koine/shell_history";
  return {};
}

/// libedit drops what the locale cannot spell, and commands are UTF-8.
void choose_locale() {
  std::setlocale(LC_CTYPE, "");
  if (MB_CUR_MAX == 1) std::setlocale(LC_CTYPE, "C.UTF-8");
}

class TerminalConsole final : public Console {
 public:
  TerminalConsole() {
    choose_locale();
    HistEvent event;
    ::history(history_.get(), &event, H_SETSIZE, history_lines_max);
    ::history(history_.get(), &event, H_SETUNIQUE, 1);
    ::history(history_.get(), &event, H_LOAD, history_file_.c_str());
    editor_.reset(::el_init("koine", stdin, stdout, stderr));
    EditLine* const editor = editor_.get();
    ::el_set(editor, EL_CLIENTDATA, this);
    ::el_set(editor, EL_EDITOR, "emacs");
    ::el_set(editor, EL_PROMPT, +[](EditLine* from) { return of(from).prompt_.data(); });
    ::el_set(editor, EL_HIST, ::history, history_.get());
    ::el_wset(
        editor, EL_GETCFN, +[](EditLine* from, wchar_t* key) { return of(from).read_key(*key); });
    ::el_wset(
        editor, EL_ADDFN, L"complete", L"Complete the word",
        +[](EditLine* from, int) { return of(from).complete_word(); });
    ::el_set(editor, EL_BIND, "^I", "complete", nullptr);
    ::el_set(editor, EL_BIND, "^R", "em-inc-search-prev", nullptr);
    ::el_set(editor, EL_BIND, "^W", "ed-delete-prev-word", nullptr);
    ::el_set(editor, EL_BIND, "\\e[3~", "ed-delete-next-char", nullptr);
    ::el_source(editor, nullptr);
  }

  Result<std::optional<std::string>> read_line(const Hooks& hooks) override {
    if (asked_to_leave()) return std::nullopt;
    // Before the prompt shows, so that no key is echoed twice.
    ::el_set(editor_.get(), EL_PREP_TERM, 1);
    hooks_ = &hooks;
    int size = 0;
    const char* const line = ::el_gets(editor_.get(), &size);
    hooks_ = nullptr;
    if (take_signal(SIGINT)) {
      print("^C\n");
      return std::string();
    }
    if (line == nullptr || size <= 0 || asked_to_leave()) {
      print("\n");
      return std::nullopt;
    }
    remember(std::string(trimmed(line)));
    return std::string(line);
  }

  void print(std::string_view lines) override {
    if (hooks_ && !hidden_) hide_line();
    std::fwrite(lines.data(), 1, lines.size(), stdout);
    std::fflush(stdout);
  }

 private:
  static TerminalConsole& of(EditLine* editor) {
    void* console = nullptr;
    ::el_get(editor, EL_CLIENTDATA, &console);
    return *static_cast<TerminalConsole*>(console);
  }

  /// 1 for a key and 0 for the end, as libedit expects.
  int read_key(wchar_t& key) {
    std::mbstate_t state{};
    while (!interrupted()) {
      follow_terminal();
      show_line();
      if (!hooks_->await_input()) continue;
      show_line();
      char byte = 0;
      const ssize_t size = ::read(STDIN_FILENO, &byte, 1);
      if (size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN)) break;
      if (size < 0) continue;
      const auto decoded = static_cast<ssize_t>(std::mbrtowc(&key, &byte, 1, &state));
      if (decoded >= 0) return 1;
      if (decoded == -1) state = {};
    }
    return 0;
  }

  void follow_terminal() {
    if (take_signal(SIGWINCH)) {
      if (!hidden_) hide_line();
      ::el_resize(editor_.get());
    }
    if (take_signal(SIGCONT)) {
      ::el_set(editor_.get(), EL_PREP_TERM, 0);
      ::el_set(editor_.get(), EL_PREP_TERM, 1);
      // Others have written since, so there is nothing of ours to wipe.
      if (!std::exchange(hidden_, true)) std::fputs("\n", stdout);
    }
  }

  /// How many rows the cursor is below the prompt.
  [[nodiscard]] int cursor_row() const {
    int columns = 80;
    ::el_get(editor_.get(), EL_GETTC, "co", &columns, nullptr);
    const LineInfoW* const line = ::el_wline(editor_.get());
    int row = 0;
    auto column = static_cast<int>(prompt_.size());
    for (const wchar_t character : std::wstring_view(line->buffer, line->cursor)) {
      const int width = ::wcwidth(character) < 0 ? 2 : ::wcwidth(character);
      column += width;
      if (character != L'\n' && column < columns) continue;
      ++row;
      column = character != L'\n' && column > columns ? width : 0;
    }
    return row;
  }

  void hide_line() {
    if (const std::string kind = environment_variable("TERM"); kind.empty() || kind == "dumb") {
      std::fputs("\n", stdout);
    } else {
      for (int row = cursor_row(); row > 0; --row) std::fputs("\x1b[A", stdout);
      std::fputs("\r\x1b[J", stdout);
    }
    hidden_ = true;
  }

  void show_line() {
    if (std::exchange(hidden_, false)) ::el_set(editor_.get(), EL_REFRESH);
  }

  unsigned char complete_word() {
    const LineInfo* const line = ::el_line(editor_.get());
    const Completion completion = hooks_->complete({line->buffer, line->cursor});
    if (completion.choices.empty()) return CC_REFRESH_BEEP;
    if (completion.addition.empty()) {
      std::string choices;
      for (const std::string& choice : completion.choices) {
        choices += fmt::format("{}  ", trimmed(choice));
      }
      print(choices + "\n");
      show_line();
    } else {
      ::el_insertstr(editor_.get(), completion.addition.c_str());
    }
    return CC_REFRESH;
  }

  void remember(const std::string& line) {
    if (line.empty()) return;
    HistEvent event;
    ::history(history_.get(), &event, H_ENTER, line.c_str());
    if (history_file_.empty()) return;
    // Read afresh, because several shells are often open at once.
    const HistoryPointer saved(::history_init(), ::history_end);
    ::history(saved.get(), &event, H_SETSIZE, history_lines_max);
    ::history(saved.get(), &event, H_SETUNIQUE, 1);
    ::history(saved.get(), &event, H_LOAD, history_file_.c_str());
    ::history(saved.get(), &event, H_ENTER, line.c_str());
    std::error_code ignored;
    std::filesystem::create_directories(history_file_.parent_path(), ignored);
    ::history(saved.get(), &event, H_SAVE, history_file_.c_str());
  }

  using HistoryPointer = std::unique_ptr<History, void (*)(History*)>;

  std::string prompt_ = "> ";
  std::filesystem::path history_file_ = history_file();
  HistoryPointer history_{::history_init(), ::history_end};
  std::unique_ptr<EditLine, void (*)(EditLine*)> editor_{nullptr, ::el_end};
  /// Set while a line is being typed.
  const Hooks* hooks_ = nullptr;
  /// The line has been wiped to make way for output, and must be drawn again.
  bool hidden_ = false;
};

}  // namespace

std::unique_ptr<Console> make_terminal_console() { return std::make_unique<TerminalConsole>(); }

}  // namespace koine::shell
