#pragma once

#include <stdexcept>

namespace koine::sdk {

/// All that the SDK throws. The text is for the person who must put it right, and never holds a
/// password.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A job's data breaks its schema, so trying again is of no use.
class InvalidData : public Error {
 public:
  using Error::Error;
};

}  // namespace koine::sdk
