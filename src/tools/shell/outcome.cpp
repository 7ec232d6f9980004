#include "tools/shell/outcome.h"

#include <fmt/core.h>

#include "base/check.h"

namespace koine::shell {

std::string_view Outcome::name() const {
  switch (code) {
    case Code::InvalidFlags: return "INVALID_FLAGS";
    case Code::NotReady: return "NOT_READY";
    case Code::InvalidArgument: return "INVALID_ARGUMENT";
    case Code::Refused: return "REFUSED";
    case Code::NotSupported: return "NOT_SUPPORTED";
    case Code::Canceled: return "CANCELED";
    case Code::NotConnected: return "NOT_CONNECTED";
    case Code::Timeout: return "TIMEOUT";
    case Code::Unknown: return "UNKNOWN";
    case Code::Success: return "SUCCESS";
    case Code::AlreadyOpened: return "ALREADY_OPENED";
  }
  KOINE_UNREACHABLE();
}

std::string Outcome::result() const {
  return fmt::format("{} ({})", name(), static_cast<int>(code));
}

}  // namespace koine::shell
