#pragma once

#include <string>
#include <string_view>

#include "base/digest.h"
#include "base/hex.h"
#include "base/utf8.h"

namespace koine::envelope {

/// A job's id, or its digest if it is too long for a key or is not what SQL takes as text.
[[nodiscard]] inline std::string storable_id(std::string_view id) {
  constexpr std::size_t id_size_max = 255;
  if (id.size() <= id_size_max && id.find('\0') == std::string_view::npos && is_utf8(id))
    return std::string(id);
  return "sha256:" + to_hex(view_of(sha256(id)));
}

}  // namespace koine::envelope
