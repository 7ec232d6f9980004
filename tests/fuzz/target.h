#pragma once

#include <string>
#include <vector>

#include "base/bytes.h"

namespace koine::fuzz {

/// Something that must survive any bytes at all.
struct Target {
  std::string_view name;
  void (*run)(ByteView input);
  /// Valid inputs, for the fuzzer to start from.
  std::vector<std::string> seeds;
};

std::vector<Target> wire_targets();
std::vector<Target> amqp10_targets();
std::vector<Target> bmq_targets();
std::vector<Target> envelope_targets();
std::vector<Target> filter_targets();
std::vector<Target> door_targets();
std::vector<Target> kafka_targets();
std::vector<Target> lua_targets();
std::vector<Target> pulsar_targets();
std::vector<Target> resp_targets();
std::vector<Target> shell_targets();
std::vector<Target> sqs_targets();
std::vector<Target> admin_targets();
std::vector<Target> storage_targets();

}  // namespace koine::fuzz
