#pragma once

#include <stdexcept>

namespace koine::sdk {

/// All that the SDK throws. The text is for the person who must put it right, and never holds a
/// password.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace koine::sdk
