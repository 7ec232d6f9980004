#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "base/time.h"
#include "core/keys/change.h"
#include "doors/redis/refusal.h"
#include "wire/resp/parser.h"

namespace koine::redis {

[[nodiscard]] constexpr char to_lower(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter | 0x20) : letter;
}

/// Whether `argument` is `word` in any case. Requires: `word` is in lower case.
[[nodiscard]] inline bool is_word(ByteView argument, std::string_view word) {
  return std::ranges::equal(argument, word, {}, to_lower);
}

/// Which of the `words` it is, if any.
[[nodiscard]] std::optional<std::size_t> choice_of(ByteView argument,
                                                   std::initializer_list<std::string_view> words);
/// Sets the flag that it names. False if it names none.
[[nodiscard]] bool take_flag(ByteView argument,
                             std::initializer_list<std::pair<std::string_view, bool&>> flags);

[[nodiscard]] Parsed<std::int64_t> integer_argument(ByteView argument);
/// Refuses with `complaint`, or in the usual words, what is not an integer of 0 or more.
[[nodiscard]] Parsed<std::int64_t> count_argument(
    ByteView argument, std::string_view complaint = "ERR value is out of range, must be positive");
/// Seconds, with any fraction. 0 is for ever.
[[nodiscard]] Parsed<Millis> timeout_argument(ByteView argument);

/// A run of positions in a sequence.
struct Slice {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

/// The part of a sequence of `size` from `start` to `stop`, both included, where -1 is the last.
[[nodiscard]] Slice slice_of(std::int64_t start, std::int64_t stop, std::uint64_t size);

/// The same for a string, where a `stop` before the start of the string is its first place.
[[nodiscard]] Slice string_slice_of(std::int64_t start, std::int64_t stop, std::uint64_t size);

/// Requires: the words are pairs of a name and a value.
[[nodiscard]] std::vector<keys::FieldView> fields_in(resp::Arguments words);
[[nodiscard]] std::size_t total_size(resp::Arguments arguments);

/// A request that outlives the input that it came in.
class SavedRequest {
 public:
  SavedRequest() = default;
  explicit SavedRequest(resp::Arguments arguments);
  SavedRequest(SavedRequest&&) = default;
  SavedRequest& operator=(SavedRequest&&) = default;
  SavedRequest(const SavedRequest&) = delete;
  SavedRequest& operator=(const SavedRequest&) = delete;
  ~SavedRequest() = default;

  [[nodiscard]] resp::Arguments arguments() const { return views_; }

 private:
  std::vector<char> bytes_;
  std::vector<ByteView> views_;
};

}  // namespace koine::redis
