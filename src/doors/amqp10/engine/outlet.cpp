#include "doors/amqp10/engine/outlet.h"

#include "doors/amqp10/engine/session.h"
#include "wire/amqp10/reader.h"

namespace koine::amqp10 {

std::optional<Outcome> Outcome::of(Encoded state) {
  const Item item = Item::of(state);
  Outcome outcome{item.descriptor()};
  if (outcome.kind < Descriptor::Accepted || outcome.kind > Descriptor::Modified)
    return std::nullopt;
  if (const auto modified = read_as<Modified>(item)) outcome.modified = *modified;
  if (const auto rejected = read_as<Rejected>(item)) outcome.error = rejected->error;
  return outcome;
}

Outlet::Outlet(const Attaching& attaching)
    : Endpoint(attaching),
      settles_on_sending_(attaching.attach.snd_settle_mode == sender_settles::always) {
  if (const auto asked =
          Outcome::of(attaching.source ? attaching.source->default_outcome : Encoded())) {
    default_outcome_ = {asked->kind,
                        {asked->modified.delivery_failed, asked->modified.undeliverable_here}};
  }
}

Handled Outlet::on_flow(const Flow& flow) {
  if (flow.link_credit) {
    credit_ = remaining_of(*flow.link_credit, flow.delivery_count.value_or(0), delivery_count_);
  }
  is_draining_ = flow.drain;
  if (!is_answered()) return {};
  if (credit_ == 0 && is_draining_) {
    finish_drain();
  } else if (flow.echo) {
    report_credit();
  }
  return on_room();
}

bool Outlet::can_send() const {
  return credit_ > 0 && is_answered() && !end_reason() && session().can_transfer();
}

void Outlet::send(const Payload& payload, const LeaseToken* lease, ByteView tag) {
  std::array<char, sizeof delivery_count_> number{};
  store_big_endian(number.data(), delivery_count_++);
  session().transfer(*this, tag.empty() ? ByteView(number.data(), number.size()) : tag,
                     settles_on_sending_, settles_on_sending_ ? nullptr : lease, payload);
  // Its credit is spent, but a client cannot tell that from a drain that is still under way.
  if (--credit_ == 0) finish_drain();
}

void Outlet::finish_drain() {
  if (!is_draining_) return;
  delivery_count_ += std::exchange(credit_, 0);
  report_credit();
  is_draining_ = false;
}

void Outlet::report_credit() {
  session().send_flow({.handle = handle(),
                       .delivery_count = delivery_count_,
                       .link_credit = credit_,
                       .drain = is_draining_});
}

}  // namespace koine::amqp10
