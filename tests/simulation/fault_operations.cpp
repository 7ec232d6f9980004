#include <algorithm>
#include <array>

#include "journal/file/checkpoint_file.h"
#include "simulation/operation.h"
#include "simulation/violation.h"

namespace koine::test {
namespace {

using namespace std::chrono_literals;
using Call = FakeDisk::Call;

void take_steps(World& world) {
  for (auto count = world.random.between(1, 12); count > 0 && world.step(); --count) continue;
}

void take_extra_turn(World& world) { world.turn_host(); }

/// Time moves and the workers do not.
void lag(World& world) { world.broker.skip(Millis(world.random.between(1, 60))); }

void rest(World& world) { world.pass(Millis(world.random.between(1, 1500))); }

void stall_housekeeping(World& world) {
  world.broker.housekeeping().set_stalled(true);
  for (int round = 0; round < 40; ++round) {
    Client& client = world.any_client();
    if (!client.stalled) client.publish(world.new_letter());
    if (!client.leases.empty()) {
      world.model.history().end_operation();
      client.settle(client.leases.back(), Settlement::Accept);
      client.leases.pop_back();
    }
    world.model.history().end_operation();
    world.pass(6ms);
  }
  world.broker.housekeeping().set_stalled(false);
}

void restart(World& world) {
  world.stop();
  world.start();
}

void crash(World& world) {
  world.crash();
  world.start();
}

void crash_soon(World& world) {
  world.broker.disk().stop_after(world.random.below(30));
  world.has_injected_fault = true;
}

void crash_during_recovery(World& world) {
  world.crash();
  world.broker.disk().stop_after(world.random.below(90));
  world.has_injected_fault = true;
  world.start();
}

void fail_a_call(World& world) {
  constexpr std::array calls{Call::Sync,     Call::Sync,   Call::Write,  Call::Open,     Call::Read,
                             Call::Allocate, Call::Rename, Call::Remove, Call::SyncNames};
  const Call call = world.random.pick(calls);
  const std::size_t skipped = world.random.below(4);
  const bool hits_recovery = world.random.one_in(4);
  if (hits_recovery) world.crash();
  // An I/O error on a read says that the bytes are gone, which is what `rot_a_message` is for.
  const bool may_read = call == Call::Open || call == Call::Read;
  world.broker.disk().fail_once(call, may_read ? std::errc::not_enough_memory : std::errc::io_error,
                                "", hits_recovery && may_read ? world.random.below(25) : skipped);
  world.has_injected_fault = true;
  if (hits_recovery) world.start();
}

/// Lets a new store make its reserve first: without one it holds no message.
void fill_disk(World& world) {
  if (world.is_disk_full()) return;
  world.await("the journal made its reserve", [&] {
    return world.broker.journal().reserve(0, Journal::Purpose::Messages) == Journal::Room::Reserved;
  });
  world.fill_disk();
}

void free_disk(World& world) {
  const auto is_stalled = [](const Client& client) { return client.stalled.has_value(); };
  world.run();
  if (world.is_disk_full() && std::ranges::any_of(world.clients, is_stalled)) {
    ++world.tally["publishers stopped by a full disk"];
  }
  world.free_disk();
  world.await("publishing resumed",
              [&] { return std::ranges::none_of(world.clients, is_stalled); });
}

/// Flips a bit of a body. Rot in the very last commit cannot be told from a torn write, so this
/// leaves that one alone.
void rot_a_message(World& world) {
  if (world.model.contents().held.empty()) return;
  const Letter& letter = world.model.letter(world.random.pick(world.model.contents().held).second);
  if (letter.body_size < letter.mark().size()) return;
  for (const FakeDisk::Spot& spot : world.broker.disk().find(letter.mark())) {
    const std::optional<SegmentId> segment = file_format::parse_segment_name(spot.name);
    if (!segment) continue;
    const Position position = (*segment * world.segment_size()) + spot.offset - block_size;
    if (position >= world.sealed_end()) continue;
    world.broker.disk().inode(spot.name).flip_bit(spot.offset + 1, 0);
    world.model.mark_damaged(letter.id);
  }
}

bool has_two_checkpoints(World& world) {
  const Result<Store> store = Store::open(world.broker.disk(), std::nullopt);
  const bool has_both = store && load_checkpoint(*store, 0) && load_checkpoint(*store, 1);
  world.broker.disk().end_process();
  return has_both;
}

void rot_a_checkpoint(World& world) {
  world.crash();
  if (has_two_checkpoints(world)) {
    const std::string name = file_format::checkpoint_name(world.random.below(checkpoint_slots));
    world.broker.disk().inode(name).flip_bit(world.random.one_in(2) ? 30 : block_size, 0);
    ++world.tally["damaged checkpoints"];
  }
  world.start();
}

/// Nothing else says what a segment or a store is, so the broker must refuse and name the file.
void rot_a_file_header(World& world) {
  world.crash();
  std::vector<std::string> names = world.broker.disk().names();
  std::erase_if(names, [](const std::string& name) {
    return name != file_format::manifest_name && !file_format::parse_segment_name(name);
  });
  const std::string name = world.random.pick(names);
  const std::uint64_t offset = world.random.below(128);
  world.broker.disk().inode(name).flip_bit(offset, 3);
  const Result<void> started = world.broker.start();
  require(!started && started.error().message.find(name) != std::string::npos,
          "damage to {} at byte {} was not reported", name, offset);
  world.broker.disk().inode(name).flip_bit(offset, 3);
  world.start();
}

constexpr Operation of_faults[] = {
    {"take steps", 120, take_steps},
    {"take an extra turn", 15, take_extra_turn},
    {"lag", 20, lag},
    {"rest", 5, rest},
    {"stall housekeeping", 1, stall_housekeeping},
    {"restart", 1, restart},
    {"crash", 2, crash},
    {"crash soon", 3, crash_soon},
    {"crash during recovery", 1, crash_during_recovery},
    {"fail a call", 3, fail_a_call},
    {"fill the disk", 2, fill_disk},
    {"free the disk", 1, free_disk},
    {"rot a message", 2, rot_a_message},
    {"rot a checkpoint", 1, rot_a_checkpoint},
    {"rot a file header", 1, rot_a_file_header},
};

}  // namespace

std::span<const Operation> fault_operations() { return of_faults; }

}  // namespace koine::test
