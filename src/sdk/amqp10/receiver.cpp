#include "sdk/amqp10/receiver.h"

#include "sdk/amqp10/conditions.h"

namespace koine::sdk::proton {
namespace {

void pronounce(pn_delivery_t* delivery, const Verdict& verdict) {
  pn_disposition_t* const disposition = pn_delivery_local(delivery);
  pn_disposition_set_failed(disposition, verdict.outcome == PN_MODIFIED);
  if (verdict.outcome == PN_REJECTED) {
    pn_condition_t* const error = pn_disposition_condition(disposition);
    pn_condition_set_name(error, verdict.condition.c_str());
    pn_condition_set_description(error, verdict.description.c_str());
    pn_data_decode(pn_condition_info(error), verdict.info.data(), verdict.info.size());
  }
  pn_delivery_update(delivery, verdict.outcome);
}

}  // namespace

Outcome<std::optional<Arrival>> Receiver::receive(Millis wait, std::size_t window) {
  if (link_.has_ended()) return link_.ending();
  KOINE_TRY(fit_credit(window));
  KOINE_TRY(link_.wait_for([this] { return next_whole() != nullptr; }, wait));
  const auto is_between = [this] {
    return next_whole() != nullptr || pn_link_current(link_.get()) == nullptr;
  };
  if (!is_between()) KOINE_TRY(link_.await(is_between, "finish a message"));
  pn_delivery_t* const delivery = next_whole();
  if (delivery == nullptr) return std::nullopt;

  Arrival arrival{std::string(pn_delivery_pending(delivery), '\0'), Receipt{++taken_count_}};
  pn_link_recv(link_.get(), arrival.encoded.data(), arrival.encoded.size());
  pn_link_advance(link_.get());
  held_.emplace(arrival.receipt, delivery);
  return arrival;
}

Outcome<void> Receiver::fit_credit(std::size_t window) {
  const auto wanted =
      static_cast<int>(std::min(window - std::min(window, held_.size()), ahead_count_max));
  // Proton's credit includes what has come and has not been read.
  if (pn_link_credit(link_.get()) > wanted) KOINE_TRY(drain());
  const int ahead = pn_link_credit(link_.get());
  if (ahead <= wanted / 2 && ahead < wanted) pn_link_flow(link_.get(), wanted - ahead);
  return {};
}

pn_delivery_t* Receiver::next_whole() {
  pn_delivery_t* delivery = pn_link_current(link_.get());
  for (; delivery != nullptr && pn_delivery_aborted(delivery);
       delivery = pn_link_current(link_.get())) {
    pn_delivery_settle(delivery);
  }
  return delivery != nullptr && !pn_delivery_partial(delivery) ? delivery : nullptr;
}

Outcome<void> Receiver::drain() {
  if (pn_link_remote_credit(link_.get()) > 0) {
    pn_link_drain(link_.get(), 0);
    KOINE_TRY(link_.await([this] { return !pn_link_draining(link_.get()); }, "drain a link"));
  }
  while (pn_delivery_t* const delivery = next_whole()) {
    pn_delivery_update(delivery, PN_RELEASED);
    pn_delivery_settle(delivery);
  }
  // Proton would write new credit ahead of these.
  return link_.client().flush();
}

Outcome<void> Receiver::settle(std::span<const Receipt> receipts, const Verdict& verdict) {
  if (link_.has_ended()) return link_.ending();
  Outcome<void> outcome;
  std::vector<pn_delivery_t*> deliveries;
  for (const Receipt receipt : receipts) {
    if (const auto entry = held_.extract(receipt)) {
      pronounce(deliveries.emplace_back(entry.mapped()), verdict);
    } else {
      outcome = expired();
    }
  }
  const bool is_answered = pn_link_rcv_settle_mode(link_.get()) == PN_RCV_SECOND;
  for (pn_delivery_t* const delivery : deliveries) {
    if (is_answered) {
      KOINE_TRY(link_.await([=] { return pn_delivery_settled(delivery); }, "confirm a settlement"));
      if (outcome) outcome = read_answer(delivery, verdict);
    }
    pn_delivery_settle(delivery);
  }
  KOINE_TRY(link_.client().flush());
  return outcome;
}

Outcome<void> Receiver::read_answer(pn_delivery_t* delivery, const Verdict& verdict) const {
  pn_condition_t* const error = pn_disposition_condition(pn_delivery_remote(delivery));
  const std::string_view name = name_of(error);
  if (name == "com.microsoft:message-lock-lost") return expired();
  // The answer to a rejection may repeat it.
  const bool is_rejected = pn_delivery_remote_state(delivery) == PN_REJECTED;
  if (!is_rejected ||
      (verdict.outcome == PN_REJECTED && (name.empty() || name == verdict.condition)))
    return {};
  return request_fault(error, link_.client().endpoint().text() + " refused a settlement");
}

}  // namespace koine::sdk::proton
