#pragma once

#include "sdk/connection.h"

namespace koine::jobs {

template <typename T>
Result<T> worded(sdk::Outcome<T> outcome) {
  if (!outcome) return Failure{outcome.error().message};
  if constexpr (std::is_void_v<T>)
    return {};
  else
    return std::move(*outcome);
}

Result<sdk::Connection> connect(const std::string& url);

}  // namespace koine::jobs
