#include "sdk/stomp/receiver.h"

#include <algorithm>

#include "sdk/stomp/parcels.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

/// AMQP's, to which RabbitMQ passes it.
constexpr std::size_t prefetch_count_max = 65'535;
constexpr std::size_t prefetch_bytes_max = gibibyte;
/// A job with its headers, as a guess at how many fit in a window of bytes.
constexpr std::size_t usual_frame_size = 512;

std::uint64_t number_of(const Delivery& delivery) {
  return std::any_cast<std::uint64_t>(delivery.receipt);
}

}  // namespace

StompReceiver::~StompReceiver() {
  const bool has_acknowledged = intake_.has_acknowledged;
  if (const Outcome<void> closed = close(); !closed && has_acknowledged)
    warn("the last acknowledgements were not confirmed: {}", closed.error().message);
}

Outcome<std::optional<Delivery>> StompReceiver::receive(std::string_view destination, Millis wait,
                                                        std::size_t window) {
  KOINE_TRY(follow(destination, window));
  const Outcome<std::optional<stomp::Frame>> next = intake_.session->next_message(wait);
  KOINE_TRY(next);
  if (!*next) return std::nullopt;
  const stomp::Frame& message = **next;
  const std::optional<std::string_view> ack_id = message.find("ack");
  if (!ack_id) return refused("the broker sent a STOMP message without an `ack` header");
  intake_.held.emplace(++delivery_count_, Held{std::string(*ack_id), message.size});
  intake_.held_bytes += message.size;
  return Delivery{.parcel = read_stomp_message(message, intake_.session->server()),
                  .receipt = delivery_count_};
}

Outcome<void> StompReceiver::follow(std::string_view destination, std::size_t window) {
  if (window < intake_.prefetch_count && intake_.held.empty()) {
    grows_from_ = delivery_count_ + intake_.prefetch_count;
    KOINE_TRY(close());
  }
  if (!is_open()) {
    Outcome<std::unique_ptr<StompSession>> session = StompSession::open(url_, heartbeat_);
    KOINE_TRY(session);
    intake_ = {.session = std::move(*session)};
  }
  const bool is_full = intake_.held.size() >= intake_.prefetch_count;
  if (window > intake_.prefetch_count && (is_full || delivery_count_ >= grows_from_)) {
    const std::size_t count = std::min(window - intake_.prefetch_count, prefetch_count_max);
    subscribe(destination, count, count == 1 ? 0 : count * usual_frame_size);
  } else if (intake_.session->server() == StompServer::Artemis && !intake_.held.empty() &&
             intake_.held_bytes * 2 >= intake_.prefetch_bytes) {
    // The messages are larger than the guess, and would stop coming before the window is full.
    subscribe(destination, 0, std::min(intake_.held_bytes * 2, prefetch_bytes_max));
  }
  return {};
}

void StompReceiver::subscribe(std::string_view destination, std::size_t count, std::size_t bytes) {
  stomp::FrameWriter frame = intake_.session->request("SUBSCRIBE");
  frame.add("id", std::to_string(++intake_.subscription_count));
  frame.add("destination", destination);
  frame.add("ack", "client-individual");
  if (intake_.session->server() == StompServer::Artemis) {
    frame.add("subscription-type", "ANYCAST");
    // 0 is one message at a time.
    frame.add("consumer-window-size", std::to_string(bytes));
  } else {
    frame.add("prefetch-count", std::to_string(count));
    frame.add("activemq.prefetchSize", std::to_string(count));
  }
  frame.finish();
  intake_.prefetch_count += count;
  intake_.prefetch_bytes += bytes;
}

// An UNSUBSCRIBE would take back what is held. The DISCONNECT leaves with the last settlement.
Outcome<void> StompReceiver::stop() {
  intake_.is_closing = true;
  return is_open() ? flush() : Outcome<void>();
}

Outcome<void> StompReceiver::acknowledge(std::span<const Delivery> deliveries) {
  if (!std::ranges::all_of(deliveries, [this](const Delivery& it) { return holds(it); }))
    return expired();
  if (deliveries.empty()) return {};
  for (const Delivery& delivery : deliveries) settle("ACK", delivery);
  intake_.has_acknowledged = true;
  return flush();
}

Outcome<void> StompReceiver::give_back(const Delivery& delivery) {
  if (!holds(delivery)) return expired();
  const StompServer server = intake_.session->server();
  if (server == StompServer::Koine || server == StompServer::RabbitMq) {
    settle("NACK", delivery);
  } else {
    // Artemis would discard it on a NACK, and another may. It uses up prefetch until it goes back.
    intake_.held.erase(number_of(delivery));
    intake_.prefetch_count -= std::min<std::size_t>(intake_.prefetch_count, 1);
    intake_.is_closing = true;
  }
  return flush();
}

Outcome<void> StompReceiver::keep_alive() {
  return is_open() ? intake_.session->tend() : Outcome<void>();
}

bool StompReceiver::holds(const Delivery& delivery) const {
  return is_open() && intake_.held.contains(number_of(delivery));
}

void StompReceiver::settle(std::string_view command, const Delivery& delivery) {
  const auto held = intake_.held.extract(number_of(delivery));
  if (held.empty()) return;
  intake_.held_bytes -= held.mapped().frame_size;
  stomp::FrameWriter frame = intake_.session->frame(command);
  frame.add("id", held.mapped().ack_id);
  frame.finish();
}

Outcome<void> StompReceiver::flush() {
  return intake_.is_closing && intake_.held.empty() ? close() : intake_.session->flush();
}

Outcome<void> StompReceiver::close() {
  Outcome<void> outcome = is_open() ? intake_.session->disconnect() : Outcome<void>();
  intake_ = {};
  return outcome;
}

}  // namespace koine::sdk
