#include "wire/resp/numbers.h"

#include <array>
#include <cctype>
#include <cerrno>
#include <cmath>
#include <cstdlib>

#include "base/text.h"

namespace koine::resp {
namespace {

/// Room for every digit of the largest `long double`.
constexpr std::size_t number_size_max = 5120;

template <typename Float>
std::optional<Float> to_float(std::string_view text, Float (*convert)(const char*, char**)) {
  if (text.empty() || text.size() >= number_size_max) return std::nullopt;
  if (std::isspace(static_cast<unsigned char>(text.front())) != 0) return std::nullopt;
  const std::string terminated(text);
  char* end = nullptr;
  errno = 0;
  const Float value = convert(terminated.c_str(), &end);
  const bool is_out_of_range = errno == ERANGE && (std::isinf(value) || value == 0);
  if (end != terminated.c_str() + terminated.size() || is_out_of_range || std::isnan(value)) {
    return std::nullopt;
  }
  return value;
}

}  // namespace

std::optional<std::int64_t> to_integer(std::string_view text) {
  if ((text.size() > 1 && text.front() == '0') || text.starts_with("-0")) return std::nullopt;
  return parse_integer<std::int64_t>(text);
}

std::optional<double> to_double(std::string_view text) {
  if (const auto whole = to_integer(text)) return static_cast<double>(*whole);
  return to_float<double>(text, std::strtod);
}

std::optional<double> to_lax_double(std::string_view text) {
  const std::string terminated(text);
  char* end = nullptr;
  const double value = std::strtod(terminated.c_str(), &end);
  if (*end != '\0' || std::isnan(value)) return std::nullopt;
  return value;
}

std::optional<long double> to_long_double(std::string_view text) {
  return to_float<long double>(text, std::strtold);
}

std::string to_text(double value) {
  std::array<char, 32> text{};
  return {text.data(),
          std::to_chars(text.begin(), text.end(), value, std::chars_format::general, 17).ptr};
}

std::string to_decimal_text(long double value) {
  std::array<char, number_size_max> digits{};
  std::string text(
      digits.data(),
      std::to_chars(digits.begin(), digits.end(), value, std::chars_format::fixed, 17).ptr);
  text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  return text == "-0" ? "0" : text;
}

}  // namespace koine::resp
