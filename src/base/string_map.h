#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <functional>
#include <string>
#include <string_view>

namespace koine {

struct StringHash {
  using is_transparent = void;
  std::size_t operator()(std::string_view text) const {
    return std::hash<std::string_view>{}(text);
  }
};

/// A hash map that is searched with a `string_view`. Inserting moves its values.
template <typename T>
using StringMap = boost::unordered_flat_map<std::string, T, StringHash, std::equal_to<>>;

}  // namespace koine
