#pragma once

#include <string>

#include "base/bytes.h"

namespace koine::data {

/// Tells standard error how far a long job has come.
class Progress {
 public:
  explicit Progress(std::string job) : job_(std::move(job)) {}

  void add(std::uint64_t bytes);

 private:
  std::string job_;
  std::uint64_t bytes_ = 0;
};

}  // namespace koine::data
