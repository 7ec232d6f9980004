#include "filter/value_index.h"

#include <algorithm>
#include <bit>

#include "filter/operands.h"

namespace koine::filter {
namespace {

/// The two zeros are equal.
std::uint64_t bits_of(double number) {
  return number == 0 ? 0 : std::bit_cast<std::uint64_t>(number);
}

}  // namespace

void ValueIndex::add(const Key& key, std::uint32_t place) {
  const auto* text = std::get_if<std::string_view>(&key);
  if (text != nullptr) string_size_max_ = std::max(string_size_max_, text->size());
  std::vector<std::uint32_t>& places =
      text != nullptr ? by_string_[*text] : by_number_[bits_of(std::get<double>(key))];
  if (places.empty() || places.back() != place) places.push_back(place);
}

std::size_t ValueIndex::count(const Key& key) const {
  return std::visit([this](auto plain) { return find_key(plain).size(); }, key);
}

std::array<ValueIndex::Places, 2> ValueIndex::find(const Property& value) const {
  std::array<Places, 2> found;
  if (const std::optional<std::string_view> text = as_string(value)) found[0] = find_key(*text);
  if (by_number_.empty()) return found;
  const Property number = as_number(value);
  if (!is_missing(number)) found[1] = find_key(as_double(number));
  return found;
}

ValueIndex::Places ValueIndex::find_key(std::string_view text) const {
  if (text.size() > string_size_max_) return {};
  const auto found = by_string_.find(text);
  return found != by_string_.end() ? Places(found->second) : Places();
}

ValueIndex::Places ValueIndex::find_key(double number) const {
  const auto found = by_number_.find(bits_of(number));
  return found != by_number_.end() ? Places(found->second) : Places();
}

}  // namespace koine::filter
