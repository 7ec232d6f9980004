#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The contract judges JSON more finely than a parser does (`1e400` is poison only inside `data`, an
// integer of any length is not), and values must keep their very digits. So this checks the text
// and hands out views of it, and converts nothing that it is not asked to.

namespace koine::envelope {

/// Arrays and objects nest no deeper than this, which is also Python's limit.
inline constexpr int json_depth_max = 1000;

/// One JSON value, as it was written.
struct JsonText {
  std::string_view text;

  [[nodiscard]] bool is_null() const { return text.front() == 'n'; }
  [[nodiscard]] bool is_string() const { return text.front() == '"'; }
  [[nodiscard]] bool is_object() const { return text.front() == '{'; }
  [[nodiscard]] bool is_array() const { return text.front() == '['; }

  /// A literal with no fraction or exponent that fits.
  [[nodiscard]] std::optional<std::int64_t> as_integer() const;
  /// Requires: `is_string()`. Half a surrogate pair becomes U+FFFD.
  [[nodiscard]] std::string as_string() const;
};

/// Reads strict RFC 8259 from front to back. After the first fault every call gives nothing.
class JsonScanner {
 public:
  /// What has been passed so far. A caller may reset these.
  struct Seen {
    bool infinite_number = false;
    bool lone_surrogate = false;
    bool white_space = false;
  };

  /// `depth` is how many arrays and objects will hold the text.
  explicit JsonScanner(std::string_view text, int depth = 0)
      : at_(text.data()), end_(at_ + text.size()), depth_(depth) {}

  /// Enters the next value if it is an object. `next_name` then walks it.
  [[nodiscard]] bool enter_object() { return enter('{'); }
  /// The name of the next member, whose value the caller must then read. It lasts until the next
  /// call. Nothing once the object has ended.
  [[nodiscard]] std::optional<std::string_view> next_name();

  /// A short cut before `next_name`: passes `key` if that very text is next. It is a member's
  /// quoted name and colon, after a comma unless it is the first.
  [[nodiscard]] bool take_key(std::string_view key) {
    if (is_first_ == key.starts_with(',') || !std::string_view(at_, end_).starts_with(key))
      return false;
    at_ += key.size();
    is_first_ = false;
    return true;
  }

  [[nodiscard]] bool enter_array() { return enter('['); }
  /// Whether the array has another element, which the caller must then read.
  [[nodiscard]] bool next_element();

  /// Reads the next value if it is a string.
  [[nodiscard]] bool read_string(std::string& into);
  /// Passes the next value, whole. After a fault it is `null`.
  JsonText value();

  /// Whether the text has ended, and all of it was JSON in UTF-8.
  [[nodiscard]] bool finish();

  /// Static text, or empty.
  [[nodiscard]] std::string_view fault() const { return fault_; }

  Seen seen;

 private:
  [[nodiscard]] char peek();
  [[nodiscard]] char peek_past_white_space();
  bool fail(std::string_view fault);
  bool enter(char opening);
  bool has_next(char closing);
  void pass_value();
  /// Says whether it holds an escape.
  bool pass_string();
  bool pass_rest_of_string();
  void pass_escape();
  void pass_number();
  bool pass_digits();
  void pass_word(std::string_view word);

  const char* at_;
  const char* end_;
  int depth_;
  bool is_first_ = false;
  std::string_view fault_;
  std::string unescaped_name_;
};

/// Appends `text` as a JSON string, escaping only what must be. Fails unless it is UTF-8.
[[nodiscard]] bool append_json_string(std::string& json, std::string_view text);

/// Appends a value that a scanner has passed, without its white space.
void append_compact(std::string& json, std::string_view value);

}  // namespace koine::envelope
