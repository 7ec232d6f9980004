#include "simulation/run.h"

#include "base/log/log.h"
#include "simulation/operation.h"
#include "simulation/violation.h"

namespace koine::test {
namespace {

using namespace std::chrono_literals;

/// Those made ahead, those that wait for a checkpoint, and the garbage that is tolerated.
constexpr std::size_t overhead_segments = 30;

/// Each operation as often as its weight says. A seed leaves some out and favours others, which
/// reaches states that an even mix never would, such as a deep backlog or a long life.
std::vector<const Operation*> draw_mix(Random& random) {
  std::vector<const Operation*> mix;
  for (const auto operations : {client_operations(), keyed_operations(), placed_operations(),
                                offset_operations(), ageing_operations(), fault_operations()}) {
    for (const Operation& operation : operations) {
      const bool is_rare = operation.weight < 5;
      mix.insert(mix.end(), operation.weight * random.between(is_rare ? 0 : 1, 3), &operation);
    }
  }
  return mix;
}

void cancel_schedules(World& world) {
  for (const auto& [name, queue] : std::map(world.model.contents().queues)) {
    for (const Offset ticket : queue.tickets) {
      require(*world.any_client().handle().cancel_delayed(name, ticket), "ticket {} is missing",
              ticket);
      world.model.cancel(name, ticket);
      world.model.history().end_operation();
    }
  }
}

/// Leaves `Ageing` nothing to do, and so has it look seldom.
void keep_for_ever(World& world) {
  for (const auto& [name, queue] : std::map(world.model.contents().queues)) {
    if (queue.keeping && queue.keeping->keep_for != duration_max)
      set_keeping(world, name, {duration_max});
  }
}

/// The host looks at what ages or expires every minute, for as long as there is any.
bool is_at_rest(World& world) {
  Host& host = world.broker.host();
  const Instant next_look = std::min(host.ageing().deadline(), host.group_expiry().deadline());
  return host.deadline() == next_look && next_look > world.broker.now().instant + 5s;
}

void await_rest(World& world) {
  for (Client& client : world.clients) client.readers.clear();
  world.await("the broker came to rest", [&] {
    // Again each time, as a crash may undo it.
    cancel_schedules(world);
    keep_for_ever(world);
    return is_at_rest(world);
  });
}

/// Once the faults end, the broker comes to rest on little disk, and everything can be drained.
void finish(World& world) {
  world.broker.disk().cancel_failures();
  for (Client& client : world.clients) client.stalled.reset();
  await_rest(world);
  world.free_disk();
  world.stop();
  world.start();
  await_rest(world);
  const auto check_disk_use = [&](std::size_t held_size) {
    const std::size_t used = world.broker.disk().used();
    require(used <= (4 * held_size) + (overhead_segments * world.segment_size()),
            "{} bytes of messages take {} of the disk", held_size, used);
  };
  check_disk_use(world.model.held_size());
  clear_keys_and_lists(world);
  for (const auto& [name, queue] : std::map(world.model.contents().queues)) {
    for (const auto& [group, lanes] : queue.groups) {
      if (group != keeper_name) drain(world, name, group);
    }
    for (std::uint32_t partition = 0; queue.keeping && partition < queue.ends.size(); ++partition) {
      drop_below(world, name, partition, queue.ends[partition]);
    }
  }
  await_rest(world);
  world.check_contents();
  require(world.broker.host().state().use().segments().empty(), "settled messages were not freed");
  require(*world.broker.journal().segments().begin() ==
              world.broker.host().recorder().head() / world.segment_size(),
          "an empty broker holds on to old segments");
}

}  // namespace

std::optional<std::string> run_seed(TestBrokerOptions broker, const RunOptions& options,
                                    Tally& tally) {
  std::string doing = "at the start";
  try {
    World world(std::move(broker));
    if (options.is_traced) log::set_level(log::Level::Debug);
    const std::vector<const Operation*> mix = draw_mix(world.random);
    for (std::size_t number = 1; number <= options.operations; ++number) {
      const Operation& operation = *world.random.pick(mix);
      doing = fmt::format("in operation {} ({})", number, operation.name);
      if (options.is_traced) fmt::print(stderr, "{}\n", doing);
      operation.perform(world);
      world.model.history().end_operation();
      if (number % 50 == 0) world.check_contents();
    }
    doing = "at the end";
    finish(world);
    for (const auto& [event, count] : world.tally) tally[event] += count;
  } catch (const Violation& violation) {
    return fmt::format("{}: {}", doing, violation.what());
  }
  return std::nullopt;
}

}  // namespace koine::test
