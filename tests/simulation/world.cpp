#include "simulation/world.h"

#include "simulation/violation.h"
#include "support/number_codec.h"

namespace koine::test {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t client_count = 3;
constexpr std::size_t worker_count = 3;
/// The host, the two halves of each worker, and each client's reading and retrying.
constexpr std::size_t actor_count = 1 + (2 * worker_count) + (2 * client_count);
constexpr std::size_t idle_turns_max = 20;
constexpr std::size_t steps_per_instant_max = 200'000;

TestBrokerOptions with_drawn_sizes(TestBrokerOptions options, Random& random) {
  options.segment_size = (64 * kibibyte) << random.below(2);
  options.host.limits.cache_size = (16 * kibibyte) << (2 * random.below(5));
  options.host.limits.batch_size = (8 * kibibyte) << random.below(3);
  options.host.builtin_exchanges = {{Model::fanout, {ExchangeType::Fanout}},
                                    {Model::direct, {ExchangeType::Direct}}};
  return options;
}

}  // namespace

World::World(TestBrokerOptions options)
    : random(~options.seed),
      broker(with_drawn_sizes(std::move(options), random)),
      body_size_max_(std::size_t{100} << (2 * random.below(4))) {
  broker.disk().set_stuttering(random.one_in(3));
  broker.codecs().add(NumberCodec::instance());
  start();
}

bool World::step() {
  const std::size_t first = random.below(actor_count);
  for (std::size_t tried = 0; tried < actor_count; ++tried) {
    if (!step_actor((first + tried) % actor_count)) continue;
    model.history().end_operation();
    const Position durable = broker.host().recorder().durable();
    if (durable != durable_) sealed_end_ = std::exchange(durable_, durable);
    if (broker.has_died()) replace_dead_broker();
    return true;
  }
  return false;
}

bool World::step_actor(std::size_t actor) {
  if (actor == 0) {
    if (broker.host().deadline() > broker.now().instant) return false;
    turn_host();
    return true;
  }
  const std::size_t index = (actor - 1) / 2;
  const bool is_first_half = actor % 2 == 1;
  if (index < worker_count) {
    ManualWorker* workers[] = {&broker.commits(), &broker.reads(), &broker.housekeeping()};
    return is_first_half ? workers[index]->work() : workers[index]->report();
  }
  Client& client = *std::next(clients.begin(), static_cast<std::ptrdiff_t>(index - worker_count));
  if (!is_first_half) return client.retry();
  return client.receive(random.one_in(4) ? random.between(1, 2000) : SIZE_MAX);
}

void World::run() {
  for (std::size_t steps = 0; step(); ++steps) {
    require(steps < steps_per_instant_max, "the broker works for ever at one instant");
  }
}

void World::pass(Duration duration) {
  const Instant end = broker.now().instant + duration;
  for (run(); broker.now().instant < end; run()) {
    broker.skip(std::min(end, broker.host().deadline()) - broker.now().instant);
  }
}

void World::await(std::string_view what, const std::function<bool()>& is_done) {
  const Instant end = broker.now().instant + 1min;
  for (run(); !is_done(); pass(10ms)) {
    require(broker.now().instant < end, "it never happened that {}", what);
  }
}

void World::turn_host() {
  Host& host = broker.host();
  const Instant now = broker.now().instant;
  const bool has_asked = host.deadline() <= now;
  const std::vector<std::uint64_t> before = fingerprint();
  model.expire_leases(now);
  let_go_by_time();
  host.advance();
  account_for_losses();
  const bool has_worked = fingerprint() != before;
  require(has_asked || !has_worked, "the host's deadline slept through work");
  idle_turns_ = has_worked || host.deadline() > now ? 0 : idle_turns_ + 1;
  require(idle_turns_ < idle_turns_max, "the host's deadline spins");
}

void World::let_go_by_time() {
  Host& host = broker.host();
  if (host.ageing().deadline() <= broker.now().instant) {
    host.ageing().advance();
    if (const std::size_t count = model.account_for_ageing(host.state())) {
      tally["copies given up by age or size"] += count;
    }
  }
  if (host.group_expiry().deadline() <= broker.now().instant) {
    host.group_expiry().advance();
    if (const std::size_t count = model.account_for_expiries(host.state())) {
      tally["expired groups"] += count;
    }
  }
}

std::vector<std::uint64_t> World::fingerprint() {
  Host& host = broker.host();
  std::vector<std::uint64_t> print{host.progress(),
                                   host.recorder().barrier(),
                                   host.state().use().removals(),
                                   broker.journal().segments().size(),
                                   broker.commits().submitted(),
                                   broker.reads().submitted(),
                                   broker.housekeeping().submitted()};
  // A timer that finds nothing to do has still been dealt with.
  for (const Instant timer : {host.ageing().deadline(), host.group_expiry().deadline()}) {
    print.push_back(timer.time_since_epoch().count());
  }
  for (const Client& client : clients) print.push_back(client.delivery_count());
  return print;
}

void World::account_for_losses() {
  const std::uint64_t losses = broker.host().loader().damaged_count();
  if (losses == losses_) return;
  tally["damaged messages reported"] += losses - losses_;
  model.account_for_losses(broker.host().state(), losses - losses_);
  losses_ = losses;
}

void World::check_contents() {
  const std::string difference =
      Contents::of(broker.host().state(), broker.now().wall).difference_from(model.contents());
  require(difference.empty(), "the host and its model differ: {}", difference);
}

bool World::try_start() {
  // Each start takes a block from a share of the reserve that is small when segments are.
  if (starts_on_full_disk_ && ++*starts_on_full_disk_ > segment_size() / 8 / block_size)
    free_disk();
  const bool was_hindered = std::exchange(has_injected_fault, false);
  if (const Result<void> started = broker.start(); !started) {
    require(was_hindered, "the broker did not start: {}", started.error().message);
    ++tally["crashes during recovery"];
    return false;
  }
  has_injected_fault = was_hindered;
  ++tally["recoveries"];
  model.recover(broker.host().state(), broker.now().wall);
  losses_ = 0;
  for (std::size_t count = 0; count < client_count; ++count) clients.emplace_back(broker, model);
  if (broker.has_died()) replace_dead_broker();
  return true;
}

void World::start() {
  while (!try_start()) {
    if (random.one_in(2)) broker.cut_power();
  }
}

void World::stop() {
  for (Client& client : clients) client.hang_up();
  clients.clear();
  model.history().end_operation();
  if (broker.stop()) {
    model.history().promise(model.history().version());
  } else {
    require(has_injected_fault, "the broker did not stop");
  }
  has_injected_fault = false;
}

void World::crash() {
  clients.clear();
  model.history().end_operation();
  broker.kill();
  has_injected_fault = false;
  if (random.one_in(3)) return;
  broker.cut_power(random.one_in(3) ? Unsynced::Dropped : Unsynced::Scrambled);
}

void World::replace_dead_broker() {
  if (!broker.disk().has_stopped()) {
    require(has_injected_fault, "the broker failed: {}", broker.host().failure()->message);
    ++tally["failed writes and syncs"];
    // Nothing that it still sends before it exits may be a promise that it cannot keep.
    for (Client& client : clients) client.receive();
  }
  crash();
  start();
}

const std::string* World::any_queue() {
  const auto& queues = model.contents().queues;
  return queues.empty() ? nullptr : &random.pick(queues).first;
}

Letter World::new_letter() {
  Letter letter{.id = ++last_letter_, .body_size = random.below(body_size_max_)};
  if (random.one_in(100)) letter.body_size = random.below(3 * segment_size());
  const std::string* queue = any_queue();
  if (queue != nullptr && !random.one_in(3)) {
    letter.key = *queue;
  } else {
    letter.exchange = random.one_in(2) ? Model::fanout : Model::direct;
    letter.key = std::to_string(random.below(2));
  }
  return letter;
}

void World::fill_disk() {
  broker.disk().set_capacity(broker.disk().used() + random.below(segment_size()));
  if (!starts_on_full_disk_) starts_on_full_disk_ = 0;
}

void World::free_disk() {
  broker.disk().set_capacity(FakeDisk::unlimited);
  starts_on_full_disk_.reset();
}

}  // namespace koine::test
