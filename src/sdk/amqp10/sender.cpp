#include "sdk/amqp10/sender.h"

#include "base/text.h"
#include "sdk/amqp10/conditions.h"

namespace koine::sdk::proton {
namespace {

constexpr std::size_t unconfirmed_count_max = 1024;
/// Proton copies what it is given, so it gets no more than twice this ahead of the socket.
constexpr std::size_t piece_size = 256 * kibibyte;

}  // namespace

Outcome<void> Sender::offer(ByteView head, ByteView body) {
  const std::size_t size = head.size() + body.size();
  const std::uint64_t size_max = pn_link_remote_max_message_size(link_.get());
  if (size_max != 0 && size > size_max) {
    return refused("a message of {} bytes is too large for {}, which takes {}", size,
                   in_quotes(link_.address()), size_max);
  }
  if (unconfirmed_.size() == unconfirmed_count_max)
    KOINE_TRY(confirm_all_but(unconfirmed_count_max / 2));
  const auto has_credit = [this] { return !link_.has_ended() && pn_link_credit(link_.get()) > 0; };
  if (!has_credit()) KOINE_TRY(link_.await(has_credit, "give credit to send"));

  const std::string tag = std::to_string(++last_tag_);
  unconfirmed_.push_back(pn_delivery(link_.get(), pn_dtag(tag.data(), tag.size())));
  KOINE_TRY(append(head));
  KOINE_TRY(append(body));
  pn_link_advance(link_.get());
  return {};
}

Outcome<void> Sender::append(ByteView bytes) {
  const auto has_room = [this] {
    return pn_session_outgoing_bytes(link_.client().session()) < piece_size;
  };
  while (!bytes.empty()) {
    if (!has_room()) KOINE_TRY(link_.await(has_room, "take a message"));
    const ByteView piece = bytes.substr(0, piece_size);
    pn_link_send(link_.get(), piece.data(), piece.size());
    bytes.remove_prefix(piece.size());
  }
  return {};
}

Outcome<void> Sender::confirm_all_but(std::size_t count) {
  for (; unconfirmed_.size() > count; unconfirmed_.pop_front()) {
    pn_delivery_t* const delivery = unconfirmed_.front();
    const auto is_decided = [delivery] {
      return pn_delivery_settled(delivery) || pn_delivery_remote_state(delivery) >= PN_ACCEPTED;
    };
    if (!is_decided()) KOINE_TRY(link_.await(is_decided, "confirm a message"));
    if (const std::uint64_t state = pn_delivery_remote_state(delivery); state != PN_ACCEPTED) {
      pn_condition_t* const condition = pn_disposition_condition(pn_delivery_remote(delivery));
      Fault fault = request_fault(
          condition, fmt::format("{} did not take a message for {}",
                                 link_.client().endpoint().text(), in_quotes(link_.address())));
      if (state == PN_REJECTED && name_of(condition).empty()) fault.kind = Fault::Kind::Refused;
      return fault;
    }
    pn_delivery_settle(delivery);
  }
  return {};
}

}  // namespace koine::sdk::proton
