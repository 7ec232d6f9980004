#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace koine::stomp {

enum class Version : std::uint8_t { V10, V11, V12 };

inline constexpr std::string_view supported_versions = "1.0,1.1,1.2";

[[nodiscard]] std::string_view to_string(Version version);

/// The highest version in the comma-separated list of an `accept-version` header.
[[nodiscard]] std::optional<Version> best_version(std::string_view accepted);

}  // namespace koine::stomp
