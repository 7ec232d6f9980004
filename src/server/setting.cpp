#include "server/setting.h"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

#include "base/bytes.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "base/units.h"

namespace koine {
namespace {

std::string shown(std::uint64_t amount, std::span<const Unit> units) {
  return fmt::format("\"{}\"", in_whole_units(amount, units));
}

}  // namespace

Failure Setting::wrong_type(std::string_view expected) const {
  const auto found = std::visit<std::string_view>(
      Overloaded{[](TomlEntry::Table) { return "a table"; }, [](bool) { return "true or false"; },
                 [](std::int64_t) { return "a number"; },
                 [](double) { return "a number with a fraction"; },
                 [](const std::string&) { return "text in quotes"; },
                 [](const TomlEntry::Texts&) { return "a list"; },
                 [](TomlEntry::Other other) { return other.description; }},
      entry_.value);
  return {fmt::format("must be {}, not {}", expected, found)};
}

Result<void> Setting::table() const {
  if (std::holds_alternative<TomlEntry::Table>(entry_.value)) return {};
  return wrong_type("a table");
}

Result<bool> Setting::flag() const {
  if (const auto* flag = std::get_if<bool>(&entry_.value)) return *flag;
  return wrong_type("true or false");
}

Result<std::string> Setting::text() const {
  if (const auto* text = std::get_if<std::string>(&entry_.value)) return *text;
  return wrong_type("text in quotes");
}

Result<std::vector<std::string>> Setting::texts() const {
  std::vector<std::string> texts;
  if (const auto* one = std::get_if<std::string>(&entry_.value)) {
    texts = {*one};
  } else if (const auto* many = std::get_if<TomlEntry::Texts>(&entry_.value)) {
    texts = *many;
  } else {
    return wrong_type("text in quotes or a list of such");
  }
  if (std::ranges::any_of(texts, &std::string::empty)) return Failure{"must not hold empty text"};
  return texts;
}

Result<std::string> Setting::path() const {
  const Result<std::string> given = text();
  KOINE_TRY(given);
  if (given->empty() || given->find('\0') != std::string::npos) return Failure{"must be a path"};
  if (given->starts_with("~/"))
    return Failure{"starts with ~, which only a shell expands; write the path out"};
  // It would pass for a relative path. Between double quotes, the `\t` of `D:\temp` is a tab.
  const bool is_odd =
      given->find(":/") == 1 || given->find_first_of("\\\b\t\n\f\r") != std::string::npos;
  std::error_code ignored;
  if (is_odd && !std::filesystem::exists(directory_ / *given, ignored))
    return Failure{"looks like a Windows path; write it with no drive, and with / between parts"};
  return (directory_ / *given).string();
}

Result<std::size_t> Setting::choice(const std::vector<std::string_view>& words) const {
  const Result<std::string> given = text();
  for (std::size_t index = 0; given && index < words.size(); ++index) {
    if (boost::iequals(*given, words[index])) return index;
  }
  return Failure{fmt::format("must be one of \"{}\"", fmt::join(words, "\", \""))};
}

Result<std::uint64_t> Setting::number(std::uint64_t min, std::uint64_t max) const {
  const std::string expected = fmt::format("a whole number from {} to {}", min, max);
  const auto* number = std::get_if<std::int64_t>(&entry_.value);
  if (number == nullptr) return wrong_type(expected);
  if (std::cmp_less(*number, min) || std::cmp_greater(*number, max)) {
    return Failure{"must be " + expected};
  }
  return static_cast<std::uint64_t>(*number);
}

Result<double> Setting::real(double min, double max) const {
  const std::string expected = fmt::format("a number from {} to {}", min, max);
  std::optional<double> given;
  if (const auto* whole = std::get_if<std::int64_t>(&entry_.value))
    given = static_cast<double>(*whole);
  if (const auto* fraction = std::get_if<double>(&entry_.value)) given = *fraction;
  if (!given) return wrong_type(expected);
  if (*given >= min && *given <= max) return *given;
  return Failure{"must be " + expected};
}

Result<std::uint64_t> Setting::size(std::uint64_t min, std::uint64_t max) const {
  if (const auto bytes = number(min, max)) return *bytes;
  const Result<std::string> given = text();
  const auto bytes = parse_quantity(given ? *given : "", size_units);
  if (bytes && *bytes >= min && *bytes <= max) return *bytes;
  return Failure{fmt::format(
      "must be a size from {} to {}: a number of bytes, or in quotes a whole number and one of B, "
      "KiB, MiB, GiB, kB, MB, GB",
      shown(min, size_units), shown(max, size_units))};
}

Result<Millis> Setting::duration(Millis min, Millis max) const {
  const Result<std::string> given = text();
  const auto count = parse_quantity(given ? *given : "", time_units);
  if (count && std::cmp_greater_equal(*count, min.count()) &&
      std::cmp_less_equal(*count, max.count())) {
    return Millis(*count);
  }
  return Failure{fmt::format(
      "must be a time from {} to {}: in quotes, a whole number and one of ms, s, m, h, d",
      shown(min.count(), time_units), shown(max.count(), time_units))};
}

}  // namespace koine
