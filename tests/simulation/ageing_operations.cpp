#include <algorithm>

#include "access/group_handle.h"
#include "simulation/operation.h"

namespace koine::test {
namespace {

using namespace std::chrono_literals;

void change_keeping(World& world) {
  const std::string* queue = world.any_queue();
  if (queue == nullptr) return;
  Keeping keeping{.keep_for = Millis(world.random.below(2000))};
  if (world.random.one_in(2)) keeping.max_age = Millis(world.random.below(4000));
  keeping.spares_work = world.random.one_in(2);
  if (world.random.one_in(3)) keeping.partition_bytes = world.random.below(30'000);
  if (was_taken(open_log(world.any_client(), *queue, Right::Configure).admit_change(), "keeping")) {
    set_keeping(world, *queue, keeping);
  }
}

void change_expiry(World& world) {
  const std::optional<GroupName> name = any_group(world);
  if (!name || name->group.empty()) return;
  std::optional<WallTime> expiry;
  if (!world.random.one_in(4)) expiry = world.broker.now().wall + Millis(world.random.below(5000));
  Client& client = world.any_client();
  require(bool(GroupHandle(client.handle(), name->queue, name->group).set_expiry(expiry)),
          "an expiry was not set");
  client.answer(world.model.set_expiry(name->queue, name->group, expiry));
}

void await_ageing(World& world) {
  const std::string* found = world.any_queue();
  if (found == nullptr || !world.model.contents().queues.at(*found).keeping) return;
  const std::string queue = *found;
  const std::vector<Place> due = world.model.overdue(queue);
  if (due.empty()) return;
  const std::uint64_t recoveries = world.tally["recoveries"];
  world.await(fmt::format("{} gave up what was overdue", queue), [&] {
    // A crash may undo the settings, and a group that expires may have been the last reader.
    if (world.tally["recoveries"] != recoveries) return true;
    const auto is_held = [&](Place place) { return world.model.contents().held.contains(place); };
    if (std::ranges::none_of(due, is_held)) return true;
    const std::vector<Place> still = world.model.overdue(queue);
    return std::ranges::find_first_of(still, due) == still.end();
  });
  ++world.tally["waits for ageing"];
}

/// Long enough for an unused work group to give up, or for a recovered group to expire.
void sleep_long(World& world) { world.broker.skip(world.random.one_in(2) ? 25h : Duration(70s)); }

constexpr Operation of_ageing[] = {
    {"set keeping", 2, change_keeping},
    {"set a group's expiry", 2, change_expiry},
    {"await ageing", 1, await_ageing},
    {"sleep long", 1, sleep_long},
};

}  // namespace

std::span<const Operation> ageing_operations() { return of_ageing; }

void set_keeping(World& world, const std::string& queue, const Keeping& keeping) {
  Client& client = world.any_client();
  open_log(client, queue, Right::Configure).set_keeping(keeping);
  client.answer(world.model.set_keeping(*world.broker.host().state().find_queue(queue), keeping));
  world.model.history().end_operation();
}

}  // namespace koine::test
