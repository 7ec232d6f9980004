#include "sdk/pulsar/receiver.h"

#include <algorithm>

#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

using namespace std::chrono_literals;

/// How soon it notices that a topic has been given more partitions.
constexpr Millis recount_period = 60s;
/// It can wait on one connection at a time, so it takes turns between several brokers.
constexpr Millis turn_wait = 5ms;
constexpr Millis lone_wait = 1s;
/// Pulsar hands out a delayed message up to a tick early. A longer wait would be a wrong clock's.
constexpr Millis earliness_max = 2s;
constexpr std::size_t permit_count_max = 1'000'000;
constexpr std::size_t ids_per_command_max = 1000;

}  // namespace

PulsarReceiver::~PulsarReceiver() {
  if (const Outcome<void> closed = close_consumers(); !closed && has_acknowledged_)
    warn("the last acknowledgements were not confirmed: {}", closed.error().message);
}

Outcome<std::optional<Delivery>> PulsarReceiver::receive(const std::string& topic, Millis wait,
                                                         std::size_t window) {
  KOINE_TRY(prepare(topic, window));
  const Instant deadline = instant_now() + wait;
  for (bool is_late = false;; is_late = instant_now() >= deadline) {
    KOINE_TRY(grant(window));
    if (std::optional<Delivery> delivery = ledger_.take(instant_now())) return delivery;
    if (is_late) return std::nullopt;
    KOINE_TRY(fetch(std::min(deadline, ledger_.next_due())));
  }
}

Outcome<void> PulsarReceiver::prepare(const std::string& topic, std::size_t window) {
  // Jobs have become slow, and other workers should have those that were fetched ahead.
  if (window < window_ && settings_.is_shared() && ledger_.held_count() == 0 &&
      ledger_.partly_settled().empty())
    KOINE_TRY(close_consumers());
  window_ = std::max(window_, window);
  if (partitions_.empty()) {
    KOINE_TRY(add_partitions(topic));
  } else if (instant_now() >= recount_at_) {
    recount_at_ = instant_now() + recount_period;
    const Outcome<std::uint32_t> count = count_partitions(*partitions_.front().link, topic);
    KOINE_TRY(count);
    if (*count > partitions_.size()) KOINE_TRY(add_partitions(topic));
  }
  return subscribe();
}

Outcome<void> PulsarReceiver::add_partitions(const std::string& topic) {
  auto found = lookup_.find(topic, links_, static_cast<std::uint32_t>(partitions_.size()));
  KOINE_TRY(found);
  std::ranges::move(*found, std::back_inserter(partitions_));
  if (partitions_.front().topic != topic) recount_at_ = instant_now() + recount_period;
  return {};
}

Outcome<void> PulsarReceiver::subscribe() {
  if (consumers_.size() == partitions_.size()) return {};
  const std::string name = "koine-" + random_hex(8);
  while (consumers_.size() < partitions_.size()) {
    const PulsarPartition& partition = partitions_[consumers_.size()];
    pulsar::Subscribe request{.topic = partition.topic,
                              .subscription = settings_.subscription,
                              .kind = settings_.type,
                              .consumer_id = ++consumer_count_,
                              .name = name,
                              .starts_at_earliest = true};
    if (settings_.type == pulsar::SubscriptionType::KeyShared)
      request.key_sharing = pulsar::KeySharing();
    KOINE_TRY(partition.link->ask(request, pulsar::Success()));
    consumers_.emplace(request.consumer_id, Consumer{partition});
  }
  return {};
}

Outcome<void> PulsarReceiver::grant(std::size_t window) {
  if (ledger_.load() >= window) return {};
  const std::size_t room = std::min(window - ledger_.load(), permit_count_max);
  // Any partition may be the one that has a message.
  const auto share = static_cast<std::int64_t>(std::max<std::size_t>(room / consumers_.size(), 1));
  const bool is_hungry = ledger_.load() == ledger_.held_count();
  if (!is_hungry && room < window / 2) return {};
  for (auto& [id, consumer] : consumers_) {
    if (consumer.permits > share / 2) continue;
    const std::int64_t more = share - std::exchange(consumer.permits, share);
    consumer.partition.link->write(pulsar::Flow{id, static_cast<std::uint32_t>(more)});
  }
  return flush();
}

Outcome<void> PulsarReceiver::fetch(Instant deadline) {
  // Frames are unpacked only as they are needed, since one may swell to the largest message.
  for (const Millis wait : {Millis::zero(), links_.size() == 1 ? lone_wait : turn_wait}) {
    bool has_come = false;
    for (const auto& [address, link] : links_) {
      Outcome<bool> unpacked = unpack_next(*link);
      KOINE_TRY(unpacked);
      if (!*unpacked && (wait > Millis::zero() || links_.size() > 1)) {
        KOINE_TRY(link->tend(has_come ? Millis::zero() : std::min(wait, time_until(deadline))));
        unpacked = unpack_next(*link);
        KOINE_TRY(unpacked);
      }
      has_come |= *unpacked;
    }
    if (has_come) break;
  }
  return {};
}

Outcome<bool> PulsarReceiver::unpack_next(PulsarLink& link) {
  const std::optional<std::string> bytes = link.take_message();
  if (!bytes) return false;
  const std::optional<pulsar::Frame> frame = pulsar::parse_frame(*bytes);
  pulsar::Deliver command;
  if (!frame || !pulsar::decode(frame->command, command)) return link.malformed();
  const auto consumer = consumers_.find(command.consumer_id);
  // It was on its way when its consumer was closed.
  if (consumer == consumers_.end()) return true;
  Outcome<PulsarEntry> entry = assembler_.take(command, frame->rest);
  KOINE_TRY(entry);
  consumer->second.permits -= entry->permit_count;
  std::optional<Instant> due;
  if (settings_.is_shared() && entry->deliver_at > wall_now())
    due = instant_now() + std::min(*entry->deliver_at - wall_now(), earliness_max);
  ledger_.add(command.consumer_id, std::move(*entry), due);
  return true;
}

Outcome<void> PulsarReceiver::stop() {
  is_stopped_ = true;
  return flush();
}

template <typename Command>
void PulsarReceiver::tell(const PulsarLedger::Ids& ids) {
  for (const auto& [consumer_id, all] : ids) {
    for (std::span rest(all); !rest.empty();) {
      const std::span some = rest.first(std::min(rest.size(), ids_per_command_max));
      rest = rest.subspan(some.size());
      consumers_.at(consumer_id)
          .partition.link->write(
              Command{.consumer_id = consumer_id, .ids = {some.begin(), some.end()}});
    }
  }
}

Outcome<void> PulsarReceiver::acknowledge(std::span<const Delivery> deliveries) {
  if (!std::ranges::all_of(deliveries, [this](const Delivery& it) { return holds(it); }))
    return expired();
  PulsarLedger::Ids ids;
  for (const Delivery& delivery : deliveries) ledger_.settle(delivery, ids);
  tell<pulsar::Ack>(ids);
  has_acknowledged_ = true;
  return flush();
}

// On the other types a redelivery brings all that is unacknowledged, and only to this consumer.
bool PulsarReceiver::can_redeliver(const Delivery& delivery) const {
  return settings_.is_shared() && ledger_.is_alone(delivery);
}

Outcome<void> PulsarReceiver::give_back(const Delivery& delivery) {
  if (!holds(delivery)) return expired();
  if (!is_stopped_ && can_redeliver(delivery)) return redeliver(delivery);
  ledger_.put_back(delivery);
  return flush();
}

Outcome<void> PulsarReceiver::redeliver(const Delivery& delivery) {
  PulsarLedger::Ids ids;
  ledger_.settle(delivery, ids);
  tell<pulsar::Redeliver>(ids);
  return flush();
}

Outcome<void> PulsarReceiver::keep_alive() {
  for (const auto& [address, link] : links_) KOINE_TRY(link->tend());
  return {};
}

Outcome<void> PulsarReceiver::flush() {
  if (is_stopped_ && ledger_.held_count() == 0) return close_consumers();
  for (const auto& [address, link] : links_) KOINE_TRY(link->flush());
  return {};
}

// The answer comes after the acknowledgements have been carried out.
Outcome<void> PulsarReceiver::close_consumers() {
  // A broker that does not keep track inside batches ignores these, and sends the batch again.
  tell<pulsar::Ack>(ledger_.partly_settled());
  ledger_.clear();
  assembler_.forget_unfinished();
  window_ = 0;
  Outcome<void> outcome;
  for (const auto& [id, consumer] : std::exchange(consumers_, {})) {
    PulsarLink& link = *consumer.partition.link;
    if (link.is_broken()) continue;
    if (const auto closed = link.ask(pulsar::CloseConsumer{id}, pulsar::Success()); !closed)
      outcome = closed.error();
  }
  return outcome;
}

}  // namespace koine::sdk
