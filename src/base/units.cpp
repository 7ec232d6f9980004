#include "base/units.h"

#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace koine {

std::optional<std::uint64_t> parse_quantity(std::string_view text, std::span<const Unit> units) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto count = parse_integer<std::uint64_t>(text.substr(0, digits));
  const std::string_view name =
      text.substr(text.substr(digits).starts_with(' ') ? digits + 1 : digits);
  for (const Unit& unit : units) {
    if (count && boost::iequals(name, unit.name) && *count <= UINT64_MAX / unit.factor) {
      return *count * unit.factor;
    }
  }
  return std::nullopt;
}

std::string in_whole_units(std::uint64_t amount, std::span<const Unit> units) {
  const Unit& unit =
      *std::ranges::find_if(units, [amount](const Unit& it) { return amount % it.factor == 0; });
  return fmt::format("{}{}", amount / unit.factor, unit.name);
}

}  // namespace koine
