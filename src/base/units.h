#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>

#include "base/bytes.h"

// Times and sizes as people write them.

namespace koine {

struct Unit {
  std::string_view name;
  std::uint64_t factor = 1;
};

/// In milliseconds.
inline constexpr std::array<Unit, 5> time_units{
    {{"d", 86'400'000}, {"h", 3'600'000}, {"m", 60'000}, {"s", 1000}, {"ms", 1}}};
inline constexpr std::array<Unit, 7> size_units{{{"GiB", gibibyte},
                                                 {"MiB", mebibyte},
                                                 {"GB", 1'000'000'000},
                                                 {"MB", 1'000'000},
                                                 {"KiB", kibibyte},
                                                 {"kB", 1000},
                                                 {"B", 1}}};

/// Reads a whole number, perhaps a space, and a unit in any case.
[[nodiscard]] std::optional<std::uint64_t> parse_quantity(std::string_view text,
                                                          std::span<const Unit> units);

/// In the first unit that divides it.
[[nodiscard]] std::string in_whole_units(std::uint64_t amount, std::span<const Unit> units);

}  // namespace koine
