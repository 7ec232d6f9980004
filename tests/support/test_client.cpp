#include "support/test_client.h"

#include <algorithm>

namespace koine::test {

bool Inbox::deliver(const Delivery& delivery) {
  if (declines) return false;
  const RawMessage& message = delivery.message;
  Received copy{std::string(message.exchange),
                std::string(message.routing_key),
                std::string(message.head),
                std::string(message.body),
                delivery.stored_at,
                delivery.lease,
                delivery.redelivered,
                delivery.failures};
  client_.send([this, copy = std::move(copy)] { received.push_back(copy); },
               1 + message.body.size());
  return true;
}

Received Inbox::take() {
  KOINE_CHECK(!received.empty());
  Received first = std::move(received.front());
  received.pop_front();
  return first;
}

std::vector<std::string> Inbox::take_bodies() {
  std::vector<std::string> bodies;
  while (!received.empty()) bodies.push_back(take().body);
  return bodies;
}

TestClient::TestClient(TestBroker& broker) {
  Gate& gate = broker.gate();
  Login login(link_);
  handle_ =
      std::move(*gate.open(*gate.log_in(login, "guest", "guest"), broker.host().name(), link_));
  broker.attach(*this);
}

void TestClient::send(std::function<void()> on_arrival, std::size_t size) {
  std::memset(link_.out().extend(size), '.', size);
  arrivals_.emplace_back(received_size_ + link_.unsent_size(), std::move(on_arrival));
}

bool TestClient::receive(std::size_t size_max) {
  const std::size_t size = handle_ ? std::min(link_.sendable().size(), size_max) : 0;
  if (size == 0) return false;
  link_.mark_sent(size);
  received_size_ += size;
  while (!arrivals_.empty() && arrivals_.front().first <= received_size_) {
    const std::function<void()> on_arrival = std::move(arrivals_.front().second);
    arrivals_.pop_front();
    on_arrival();
  }
  return true;
}

Answer<Inbox*> TestClient::subscribe(std::string_view queue, const ConsumerSpec& spec) {
  Inbox& inbox = new_inbox();
  auto subscription = handle_->subscribe(queue, spec, inbox);
  KOINE_TRY(subscription);
  inbox.subscription = std::move(*subscription);
  return &inbox;
}

void TestClient::drop() {
  for (Inbox& inbox : inboxes_) inbox.subscription.reset();
  handle_.reset();
}

}  // namespace koine::test
