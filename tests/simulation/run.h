#pragma once

#include <map>
#include <optional>
#include <string>

#include "support/test_broker.h"

namespace koine::test {

struct RunOptions {
  std::size_t operations = 600;
  /// Prints each operation, and the broker's log.
  bool is_traced = false;
};

using Tally = std::map<std::string, std::uint64_t>;

/// Runs the seed of `broker`, and gives the promise that was broken, if any.
std::optional<std::string> run_seed(TestBrokerOptions broker, const RunOptions& options,
                                    Tally& tally);

}  // namespace koine::test
