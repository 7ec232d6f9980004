#include "doors/redis/arguments.h"

#include <cmath>

#include "wire/resp/numbers.h"

namespace koine::redis {

std::optional<std::size_t> choice_of(ByteView argument,
                                     std::initializer_list<std::string_view> words) {
  const auto* found = std::ranges::find_if(words, [&](auto it) { return is_word(argument, it); });
  if (found == words.end()) return std::nullopt;
  return found - words.begin();
}

bool take_flag(ByteView argument, std::initializer_list<std::pair<std::string_view, bool&>> flags) {
  const auto* found =
      std::ranges::find_if(flags, [&](const auto& it) { return is_word(argument, it.first); });
  if (found != flags.end()) found->second = true;
  return found != flags.end();
}

Parsed<std::int64_t> integer_argument(ByteView argument) {
  if (const auto number = resp::to_integer(argument)) return *number;
  return not_an_integer();
}

Parsed<std::int64_t> count_argument(ByteView argument, std::string_view complaint) {
  const auto number = resp::to_integer(argument);
  if (!number || *number < 0) return Refusal(std::string(complaint));
  return *number;
}

Parsed<Millis> timeout_argument(ByteView argument) {
  const auto seconds = resp::to_long_double(argument);
  if (!seconds) return Refusal("ERR timeout is not a float or out of range");
  const long double millis = std::ceil(*seconds * 1000);
  if (millis < 0) return Refusal("ERR timeout is negative");
  if (millis > static_cast<long double>(INT64_MAX)) return Refusal("ERR timeout is out of range");
  return Millis(static_cast<std::int64_t>(millis));
}

Slice slice_of(std::int64_t start, std::int64_t stop, std::uint64_t size) {
  const auto end = static_cast<std::int64_t>(size);
  start = start < 0 ? std::max<std::int64_t>(start + end, 0) : start;
  stop = stop < 0 ? stop + end : std::min(stop, end - 1);
  if (start > stop) return {};
  return {static_cast<std::uint64_t>(start), static_cast<std::uint64_t>(stop - start + 1)};
}

Slice string_slice_of(std::int64_t start, std::int64_t stop, std::uint64_t size) {
  if (size == 0 || (start < 0 && stop < start)) return {};
  return slice_of(start, std::max(stop, -static_cast<std::int64_t>(size)), size);
}

std::vector<keys::FieldView> fields_in(resp::Arguments words) {
  std::vector<keys::FieldView> fields;
  fields.reserve(words.size() / 2);
  for (; !words.empty(); words = words.subspan(2)) fields.push_back({words[0], words[1]});
  return fields;
}

std::size_t total_size(resp::Arguments arguments) {
  std::size_t size = 0;
  for (const ByteView argument : arguments) size += argument.size();
  return size;
}

SavedRequest::SavedRequest(resp::Arguments arguments) : bytes_(total_size(arguments)) {
  views_.reserve(arguments.size());
  char* next = bytes_.data();
  for (const ByteView argument : arguments) {
    views_.emplace_back(next, argument.size());
    next += argument.copy(next, argument.size());
  }
}

}  // namespace koine::redis
