#pragma once

#include "sdk/connection.h"

namespace koine::jobs {

template <typename T>
Result<T> worded(sdk::Outcome<T>&& outcome) {
  if (!outcome) return Failure{outcome.error().message};
  if constexpr (std::is_void_v<T>)
    return {};
  else
    return std::move(*outcome);
}

/// With `must_keep`, a broker that would discard messages for want of a reader is told to keep
/// them.
Result<sdk::Connection> connect(const std::string& url, bool must_keep = false);

}  // namespace koine::jobs
