#pragma once

#include <boost/locale/encoding_utf.hpp>

#include <string>

#include "base/text.h"

namespace koine::sdk {

/// At most `size_max` bytes of `text`, without those that are not UTF-8.
[[nodiscard]] inline std::string valid_text(std::string_view text, std::size_t size_max) {
  text = shortened(text, size_max);
  return boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size());
}

}  // namespace koine::sdk
