#pragma once

#include <optional>
#include <string>

#include "base/bytes.h"

namespace koine {

struct Credentials {
  std::string user;
  std::string password;
  /// Whom SASL's client asks to act as. Empty for itself.
  std::string acts_as;
};

/// The client's message of SASL's PLAIN mechanism.
[[nodiscard]] std::optional<Credentials> parse_sasl_plain(ByteView response);
/// `NAME:PASSWORD`.
[[nodiscard]] std::optional<Credentials> parse_name_and_password(std::string_view text);

}  // namespace koine
