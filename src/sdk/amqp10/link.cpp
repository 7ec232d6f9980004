#include "sdk/amqp10/link.h"

#include "base/text.h"
#include "base/utf8.h"
#include "sdk/amqp10/conditions.h"
#include "sdk/transport/ambient.h"
#include "wire/amqp10/writer.h"

namespace koine::sdk::proton {
namespace {

constexpr std::size_t address_size_max = kibibyte;

}  // namespace

Outcome<void> check_address(std::string_view address) {
  if (!address.empty() && address.size() <= address_size_max && is_utf8(address) &&
      address.find('\0') == std::string_view::npos) {
    return {};
  }
  return refused("a queue's name must be 1 to {} bytes of UTF-8 with no NUL", address_size_max);
}

Outcome<Link> Link::attach(Client& client, Role role, const Node& node) {
  KOINE_TRY(check_address(node.address));
  const bool is_sender = role == Role::Sender;
  const std::string name = random_uuid();
  Link link(client, (is_sender ? pn_sender : pn_receiver)(client.session(), name.c_str()),
            node.address);
  pn_link_t* const raw = link.get();
  pn_terminus_t* const theirs = is_sender ? pn_link_target(raw) : pn_link_source(raw);
  pn_terminus_set_address(theirs, node.address.c_str());
  pn_terminus_set_address(is_sender ? pn_link_source(raw) : pn_link_target(raw), name.c_str());
  if (!node.capability.empty()) {
    const std::string symbols = amqp10::encode(std::vector{amqp10::Symbol{node.capability}});
    pn_data_decode(pn_terminus_capabilities(theirs), symbols.data(), symbols.size());
  }
  pn_link_set_snd_settle_mode(raw, PN_SND_UNSETTLED);
  if (!is_sender && node.confirms_settlements) pn_link_set_rcv_settle_mode(raw, PN_RCV_SECOND);
  pn_link_open(raw);

  // A refusal is an attach with no terminus, and then a detach with the reason.
  pn_terminus_t* const answer = is_sender ? pn_link_remote_target(raw) : pn_link_remote_source(raw);
  const auto is_accepted = [&] {
    return !link.has_ended() && pn_terminus_get_address(answer) != nullptr;
  };
  KOINE_TRY(link.await(is_accepted, "open a link"));
  link.was_accepted_ = true;
  return link;
}

Fault Link::ending() const {
  const bool is_sender = pn_link_is_sender(get());
  Fault fault = request_fault(pn_link_remote_condition(get()),
                              fmt::format("{} {} the link {} {}", client_->endpoint().text(),
                                          was_accepted_ ? "ended" : "refused",
                                          is_sender ? "to" : "from", in_quotes(address_)));
  // Its deliveries went with it. If the reason lasts, the next attach is refused.
  if (was_accepted_ && !is_sender) fault.kind = Fault::Kind::Lost;
  return fault;
}

Outcome<bool> Link::wait_for(const Client::Condition& is_met, Millis wait) const {
  KOINE_TRY(client_->wait_for([&] { return is_met() || has_ended(); }, wait));
  if (is_met()) return true;
  if (has_ended()) return ending();
  return false;
}

Outcome<void> Link::await(const Client::Condition& is_met, std::string_view what) const {
  KOINE_TRY(client_->await([&] { return is_met() || has_ended(); }, what));
  return is_met() ? Outcome<void>() : ending();
}

void Link::Close::operator()(pn_link_t* link) const {
  pn_link_close(link);
  pn_link_free(link);
}

}  // namespace koine::sdk::proton
