#include "doors/sqs/receive.h"

#include <fmt/core.h>

#include <algorithm>

#include "doors/sqs/actions.h"
#include "doors/sqs/message_writer.h"
#include "doors/sqs/settings.h"

namespace koine::sqs {
namespace {

constexpr std::int64_t received_count_max = 10;
constexpr std::size_t attribute_pattern_count_max = 100;
/// No more are added to an answer of this size, which only other doors' messages can reach.
constexpr std::size_t answer_size_enough = 10 * mebibyte;

/// Writes what is pulled into the reply.
class Basket final : public Sink {
 public:
  Basket(const HostHandle& handle, Commons& commons, const Reception& reception)
      : handle_(handle), commons_(commons), reception_(reception) {}

  bool is_ready() override { return true; }
  void on_cancelled() override {}

  bool deliver(const Delivery& delivery) override {
    if (count++ == 0) commons_.reply.open_list("Messages", "Message");
    add_message(handle_, commons_, reception_, delivery);
    if (!reception_.attempt_key.empty()) leases.push_back(delivery.lease);
    return true;
  }

  std::size_t count = 0;
  std::vector<LeaseToken> leases;

 private:
  const HostHandle& handle_;
  Commons& commons_;
  const Reception& reception_;
};

Handled read_numbers(const Node& input, const QueueInfo& queue, Reception& reception) {
  using std::chrono::seconds;
  const auto count = input.integer("MaxNumberOfMessages", 1, received_count_max);
  KOINE_TRY(count);
  const auto visibility = input.integer("VisibilityTimeout", 0, visibility_seconds_max);
  KOINE_TRY(visibility);
  const auto wait = input.integer("WaitTimeSeconds", 0, wait_seconds_max);
  KOINE_TRY(wait);
  reception.count_max = count->value_or(1);
  reception.visibility_timeout =
      seconds(visibility->value_or(setting::visibility_timeout.number_in(queue)));
  reception.wait_time = seconds(wait->value_or(setting::wait_time.number_in(queue)));
  return {};
}

OrFault<Reception> read_reception(const Call& call, const Target& queue) {
  const Node& input = call.input;
  Reception reception{
      .queue = queue.name, .region = std::string(call.region), .is_fifo = queue.is_fifo()};
  KOINE_TRY(read_numbers(input, queue.info, reception));
  for (const std::string_view list : {"AttributeNames", "MessageSystemAttributeNames"}) {
    for (const Node& name : input.children_of(list)) {
      reception.system_attributes |= system_attributes_named(name.text);
    }
  }
  const std::span<const Node> patterns = input.children_of("MessageAttributeNames");
  if (patterns.size() > attribute_pattern_count_max) {
    return Fault{FaultKind::OverLimit, "A request may have 100 MessageAttributeNames."};
  }
  for (const Node& pattern : patterns) reception.attribute_patterns.emplace_back(pattern.text);
  const std::string_view attempt = input.text_of("ReceiveRequestAttemptId");
  if (attempt.empty() || !queue.is_fifo()) return reception;
  KOINE_TRY(check_token("ReceiveRequestAttemptId", attempt));
  reception.attempt_key = fmt::format("{} {} {} {}", content_type_of(call.reply.protocol()),
                                      queue.info.id, attempt, call.handle.host_name());
  return reception;
}

/// False unless all the messages of an earlier attempt are still in flight.
OrFault<bool> repeat_attempt(const Call& call, const Reception& reception) {
  if (reception.attempt_key.empty()) return false;
  KOINE_TRY(handled(call, call.handle.check_read(reception.queue)));
  const auto* attempt = call.commons.attempts.find(reception.attempt_key, call.handle.wall_time());
  const auto is_live = [&call](const LeaseToken& lease) { return call.handle.is_live(lease); };
  if (attempt == nullptr || !std::ranges::all_of(attempt->leases, is_live)) return false;
  for (const LeaseToken& lease : attempt->leases) {
    std::ignore = call.handle.renew(lease, reception.visibility_timeout);
  }
  // The first answer may still be waiting for the messages to be durable.
  KOINE_TRY(handled(call, call.handle.find_queue(reception.queue)));
  call.reply.repeat(attempt->members);
  return true;
}

}  // namespace

OrFault<bool> take_messages(HostHandle& handle, Commons& commons, const Reception& reception) {
  Reply& reply = commons.reply;
  Basket basket(handle, commons, reception);
  const TakeSpec spec{.lease_duration = reception.visibility_timeout, .taker = handle.new_taker()};
  while (basket.count < reception.count_max && reply.members().size() < answer_size_enough) {
    const Answer<bool> pulled = handle.pull(reception.queue, spec, basket);
    if (!pulled && basket.count == 0) return to_fault(pulled.error(), handle);
    if (!pulled || !*pulled) break;
  }
  if (basket.count == 0) return false;
  reply.close();
  if (!reception.attempt_key.empty()) {
    commons.attempts.add(reception.attempt_key, {std::move(basket.leases),
                                                 std::string(reply.members()), handle.wall_time()});
  }
  return true;
}

Handled receive_message(Call& call) {
  const OrFault<Target> queue = target_of(call);
  KOINE_TRY(queue);
  OrFault<Reception> reception = read_reception(call, *queue);
  KOINE_TRY(reception);
  OrFault<bool> received = repeat_attempt(call, *reception);
  if (received && !*received) received = take_messages(call.handle, call.commons, *reception);
  KOINE_TRY(received);
  if (!*received && reception->wait_time > Duration()) call.waits_for = std::move(*reception);
  return {};
}

}  // namespace koine::sqs
