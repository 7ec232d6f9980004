#include "sdk/amqp10/link_transport.h"

#include "sdk/amqp10/parcel_codec.h"

namespace koine::sdk::proton {
namespace {

constexpr std::size_t sender_count_max = 64;

}  // namespace

LinkTransport::~LinkTransport() {
  if (receiver_) std::ignore = receiver_->drain();
}

Outcome<void> LinkTransport::send_checked(std::string_view queue, std::span<const Parcel> parcels) {
  KOINE_TRY(choose_sender(queue));
  const Outcome<void> outcome = send_on(senders_.front(), parcels);
  if (!outcome) senders_.pop_front();
  return outcome;
}

Outcome<void> LinkTransport::choose_sender(std::string_view queue) {
  senders_.remove_if([](const Sender& sender) { return sender.link().has_ended(); });
  const auto found = std::ranges::find_if(
      senders_, [queue](const Sender& sender) { return sender.link().address() == queue; });
  if (found != senders_.end()) {
    senders_.splice(senders_.begin(), senders_, found);
    return {};
  }
  if (senders_.size() == sender_count_max) senders_.pop_back();
  Outcome<Link> link = Link::attach(*client_, Link::Role::Sender, node_of(queue));
  KOINE_TRY(link);
  senders_.emplace_front(std::move(*link));
  return {};
}

Outcome<void> LinkTransport::send_on(Sender& sender, std::span<const Parcel> parcels) const {
  Buffer head;
  for (const Parcel& parcel : parcels) {
    Message message = outgoing_message(parcel);
    dress(message, parcel);
    head.clear();
    amqp10::write_head(head, message, style_);
    KOINE_TRY(sender.offer(head.view(), parcel.body));
  }
  return sender.confirm();
}

Outcome<std::optional<Delivery>> LinkTransport::receive(std::string_view queue, Millis wait,
                                                        std::size_t window) {
  if (!receiver_) {
    Outcome<Link> link = Link::attach(*client_, Link::Role::Receiver, node_of(queue));
    KOINE_TRY(link);
    receiver_.emplace(std::move(*link));
  }
  Outcome<std::optional<Arrival>> arrival = receiver_->receive(wait, window);
  KOINE_TRY(arrival);
  if (!*arrival) return std::nullopt;
  Delivery delivery = read_delivery(std::move((*arrival)->encoded));
  delivery.receipt = (*arrival)->receipt;
  return delivery;
}

Outcome<void> LinkTransport::stop_receiving() {
  return receiver_ ? receiver_->drain() : Outcome<void>();
}

Outcome<void> LinkTransport::acknowledge(std::span<const Delivery> deliveries) {
  return settle(deliveries, {PN_ACCEPTED});
}

Outcome<void> LinkTransport::settle(std::span<const Delivery> deliveries, const Verdict& verdict) {
  if (deliveries.empty()) return {};
  if (!receiver_) return expired();
  std::vector<Receipt> receipts;
  receipts.reserve(deliveries.size());
  for (const Delivery& delivery : deliveries)
    receipts.push_back(std::any_cast<Receipt>(delivery.receipt));
  return receiver_->settle(receipts, verdict);
}

}  // namespace koine::sdk::proton
