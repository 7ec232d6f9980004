#pragma once

#include <boost/locale/utf.hpp>

#include "base/bytes.h"

namespace koine {

[[nodiscard]] inline bool is_utf8(ByteView bytes) {
  namespace utf = boost::locale::utf;
  for (const auto* at = bytes.begin(); at != bytes.end();) {
    const utf::code_point decoded = utf::utf_traits<char>::decode(at, bytes.end());
    if (decoded == utf::illegal || decoded == utf::incomplete) return false;
  }
  return true;
}

}  // namespace koine
