#include "simulation/client.h"

#include "simulation/violation.h"

namespace koine::test {

bool Client::Reader::deliver(const Delivery& delivery) {
  require(!partition || delivery.place.partition == *partition,
          "a consumer of one partition was given a message of partition {}",
          delivery.place.partition);
  const Model::Version version =
      client.model_.deliver(delivery, spec, filter, client.broker_.now().instant);
  const bool is_leased = !spec.settle_on_delivery;
  if (is_leased) client.leases_on_their_way_.push_back(delivery.lease);
  ++client.delivery_count_;
  const auto on_arrival = [&to = client, version, is_leased, lease = delivery.lease] {
    to.model_.history().promise(version);
    to.model_.mark_seen(lease);
    if (!is_leased) return;
    to.leases_on_their_way_.pop_front();
    to.leases.push_back(lease);
  };
  client.connection_.send(on_arrival, 1 + delivery.message.body.size());
  return true;
}

void Client::answer(Model::Version version) {
  connection_.send([this, version] { model_.history().promise(version); });
}

bool Client::receive(std::size_t size_max) { return connection_.receive(size_max); }

void Client::publish(const Letter& letter) {
  const std::string head = letter.head();
  const std::string body = letter.body();
  const auto receipt = handle().publish({Format::Amqp09, letter.exchange, letter.key, head, body},
                                        {.ordering_key = letter.ordering_key});
  if (!receipt) {
    require(receipt.error() == Error::Busy || receipt.error() == Error::DiskFull,
            "message {} was refused", letter.id);
    stalled = {letter, broker_.host().progress()};
    return;
  }
  require(receipt->routed != model_.route(letter).empty(), "message {} was misrouted", letter.id);
  answer(model_.publish(letter));
}

bool Client::retry() {
  if (!stalled || stalled->progress == broker_.host().progress()) return false;
  publish(std::exchange(stalled, std::nullopt)->letter);
  return true;
}

Model::Version Client::settle(const LeaseToken& lease, Settlement settlement) {
  const bool was_taken = static_cast<bool>(handle().settle(lease, settlement));
  require(was_taken != model_.is_stale(lease), "the lease of offset {} in lane {} was {}",
          lease.offset, lease.lane, was_taken ? "stale, yet it settled" : "good, yet refused");
  return model_.settle(lease, settlement);
}

void Client::hang_up() {
  readers.clear();
  for (const LeaseToken& lease : leases) settle(lease, Settlement::Fail);
  for (const LeaseToken& lease : leases_on_their_way_) settle(lease, Settlement::Fail);
}

}  // namespace koine::test
