#pragma once

#include <span>

#include "access/log_handle.h"
#include "simulation/violation.h"
#include "simulation/world.h"

namespace koine::test {

/// Something that may happen next. It starts and ends with the broker up.
///
/// A client's request asks the host, compares the reply with the model, tells the model, and passes
/// the version that the model gives to `Client::answer`.
struct Operation {
  const char* name;
  /// How often it is chosen, beside the others. Each seed bends these.
  unsigned weight;
  void (*perform)(World& world);
};

std::span<const Operation> client_operations();
/// The key space and private lists.
std::span<const Operation> keyed_operations();
/// Time, scheduling, restarts and the disk.
std::span<const Operation> fault_operations();

void clear_keys_and_lists(World& world);

/// Takes and settles all that a group holds, and waits until that is answered.
void drain(World& world, const std::string& queue, const std::string& group);

struct GroupName {
  std::string queue;
  std::string group;
};

/// Whether the host took a request that it may only put off.
template <typename T>
bool was_taken(const Answer<T>& answer, std::string_view request) {
  require(answer || answer.error() == Error::Busy || answer.error() == Error::DiskFull,
          "{} was refused", request);
  return static_cast<bool>(answer);
}

std::optional<GroupName> any_group(World& world);
void pull_deferred(World& world, Client& client, const GroupName& name, Place place);
/// Those that name single messages: browsing, amending, deferral and scheduling.
std::span<const Operation> placed_operations();

std::uint32_t any_partition(World& world, const std::string& queue);
LogHandle open_log(Client& client, const std::string& queue, Right right);
/// Those that go by partition and offset.
std::span<const Operation> offset_operations();
/// Every group gives up what lies below `before`.
void drop_below(World& world, const std::string& queue, std::uint32_t partition, Offset before);

/// Those that have messages and groups go by time.
std::span<const Operation> ageing_operations();
void set_keeping(World& world, const std::string& queue, const Keeping& keeping);

}  // namespace koine::test
