#pragma once

#include <span>
#include <string_view>

#include "support/test_broker.h"

namespace koine::test {

/// A bug planted between the broker's layers, to prove that the simulation would notice it.
struct Sabotage {
  std::string_view name;
  /// Part of the complaint that it must cause.
  std::string_view symptom;
  void (*plant)(TestBrokerOptions& options);
};

std::span<const Sabotage> sabotages();

}  // namespace koine::test
