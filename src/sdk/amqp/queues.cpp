#include "sdk/amqp/queues.h"

#include "base/text.h"
#include "sdk/transport/ambient.h"
#include "wire/amqp09/field_table.h"

namespace koine::sdk::amqp {
namespace {

constexpr std::size_t declared_count_max = 10'000;

// A queue that expires drops what it holds, and only a declaration puts that off: a publish does
// not. So a holding queue is declared again well before its last message could outlast it.
constexpr Millis holding_grace = std::chrono::hours(1);
constexpr Millis holding_renewal = std::chrono::minutes(1);
/// RabbitMQ takes no time to live above 3,650 days.
constexpr Millis hold_max{310'000'000'000};

/// Up to two significant digits, so that jitter makes no more than 90 queues to a power of ten.
Millis rounded_up(Millis delay) {
  Millis step{1};
  while (delay > 100 * step) step *= 10;
  return (delay + step - Millis(1)) / step * step;
}

Outcome<void> check_name(std::string_view queue) {
  if (!queue.empty() && queue.size() <= amqp09::short_string_size_max) return {};
  return refused("the name of a queue must have 1 to 255 bytes, and {} has {}", in_quotes(queue),
                 queue.size());
}

}  // namespace

Outcome<void> Queues::declare(std::string_view queue) {
  if (declared_.contains(queue)) return {};
  KOINE_TRY(check_name(queue));
  // To look needs neither the same arguments nor the right to configure. Any other refusal of it
  // says nothing of whether the queue may be used.
  auto closure = session_.ask(Publishing, AMQP_QUEUE_DECLARE_METHOD,
                              amqp_queue_declare_t{.queue = bytes_of(queue), .passive = 1});
  KOINE_TRY(closure);
  if (*closure && (*closure)->code == AMQP_NOT_FOUND) {
    closure = session_.ask(Publishing, AMQP_QUEUE_DECLARE_METHOD,
                           amqp_queue_declare_t{.queue = bytes_of(queue), .durable = 1});
    KOINE_TRY(closure);
    // Someone else may have made it meanwhile.
    if (*closure && (*closure)->code != AMQP_PRECONDITION_FAILED) return (*closure)->fault;
  }
  remember(queue);
  return {};
}

Outcome<std::string> Queues::entrance(std::string_view queue, Millis delay) {
  if (delay <= Millis::zero()) {
    KOINE_TRY(declare(queue));
    return std::string(queue);
  }
  if (delay > hold_max) {
    return unsupported("on AMQP 0-9-1 a delay may be no more than {} days",
                       std::chrono::floor<std::chrono::days>(hold_max).count());
  }
  const Millis hold = rounded_up(delay);
  std::string name = fmt::format("{}.delay.{}", queue, hold.count());
  const auto found = declared_.find(name);
  if (found == declared_.end() || instant_now() - found->second > holding_renewal)
    KOINE_TRY(declare_holding(name, queue, hold));
  return name;
}

Outcome<void> Queues::declare_holding(const std::string& name, std::string_view target,
                                      Millis hold) {
  KOINE_TRY(check_name(name));
  // Nothing is returned if the target has been deleted, so it is looked at again too.
  declared_.erase(std::string(target));
  KOINE_TRY(declare(target));
  std::array arguments{
      entry("x-message-ttl", hold.count()), entry("x-expires", (hold + holding_grace).count()),
      entry("x-dead-letter-exchange", ""), entry("x-dead-letter-routing-key", target)};
  KOINE_TRY(
      session_.call(Publishing, AMQP_QUEUE_DECLARE_METHOD,
                    amqp_queue_declare_t{
                        .queue = bytes_of(name), .durable = 1, .arguments = table_of(arguments)}));
  remember(name);
  return {};
}

void Queues::remember(std::string_view queue) {
  if (declared_.size() >= declared_count_max) forget_all();
  declared_.insert_or_assign(std::string(queue), instant_now());
}

}  // namespace koine::sdk::amqp
