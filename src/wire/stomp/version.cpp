#include "wire/stomp/version.h"

#include <algorithm>

#include "base/check.h"
#include "wire/stomp/frame.h"

namespace koine::stomp {

std::string_view to_string(Version version) {
  switch (version) {
    case Version::V10: return "1.0";
    case Version::V11: return "1.1";
    case Version::V12: return "1.2";
  }
  KOINE_UNREACHABLE();
}

std::optional<Version> best_version(std::string_view accepted) {
  std::optional<Version> best;
  while (!accepted.empty()) {
    const std::string_view offer = accepted.substr(0, accepted.find(','));
    accepted.remove_prefix(std::min(offer.size() + 1, accepted.size()));
    for (const Version version : {Version::V10, Version::V11, Version::V12}) {
      if (trimmed(offer) == to_string(version) && best < version) best = version;
    }
  }
  return best;
}

}  // namespace koine::stomp
