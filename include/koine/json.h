#pragma once

#include <nlohmann/json.hpp>

#include <string>

#include "koine/error.h"

namespace koine::sdk {

/// A job's data is this, or any type that has nlohmann's `to_json` and `from_json`.
using Json = nlohmann::json;

/// The text of a job's data. A bare `{}`, which C++ makes a null, is an empty object.
[[nodiscard]] inline std::string data_text(const Json& data) try {
  return data.is_null() ? "{}" : data.dump();
} catch (const Json::exception& error) {
  throw Error(std::string("the job's data cannot be written as JSON: ") + error.what());
}

}  // namespace koine::sdk
