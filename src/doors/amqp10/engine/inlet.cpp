#include "doors/amqp10/engine/inlet.h"

#include "doors/amqp10/engine/session.h"
#include "wire/amqp10/reader.h"

namespace koine::amqp10 {

Inlet::Inlet(const Attaching& attaching)
    : Endpoint(attaching), delivery_count_(attaching.attach.initial_delivery_count.value_or(0)) {}

Inlet::~Inlet() { drop_from(0); }

Handled Inlet::on_transfer(const Transfer& transfer, ByteView payload) {
  if (!partial_ && !transfer.delivery_id) {
    return refuse(condition::invalid_field, "the first transfer of a delivery has no delivery-id");
  }
  Label label = partial_ ? *partial_ : Label{*transfer.delivery_id, transfer.message_format};
  if (transfer.delivery_id.value_or(label.id) != label.id) {
    return refuse(condition::illegal_state, "a delivery began before the last one had ended");
  }
  label.is_settled |= transfer.settled;
  if (const auto state = read_as<TransactionalState>(Item::of(transfer.state))) {
    label.transaction = state->txn_id.bytes.substr(0, Transactions::id_size_max);
  }
  if (transfer.more && !transfer.aborted) {
    partial_ = label;
    return keep(payload);
  }
  if (!transfer.aborted) {
    const std::size_t kept_size = parts_.size();
    if (partial_) KOINE_TRY(keep(payload));
    if (Handled outcome = conclude(label, partial_ ? parts_.view() : payload); !outcome) {
      drop_from(kept_size);
      return outcome;
    }
  }
  partial_.reset();
  drop_from(0);
  ++delivery_count_;
  // Credit is never withheld, so a client that exceeds it does no harm.
  if (--credit_ <= credit_max / 2) give_credit();
  return {};
}

Handled Inlet::on_flow(const Flow& flow) {
  if (flow.echo) give_credit();
  return {};
}

void Inlet::give_credit() {
  credit_ = credit_max;
  session().send_flow(
      {.handle = handle(), .delivery_count = delivery_count_, .link_credit = credit_});
}

Handled Inlet::keep(ByteView payload) {
  const std::size_t size_max = client().gate.limits().message_size;
  if (parts_.size() + payload.size() > size_max + head_size_max) {
    return refuse(condition::too_large, "a message may have {} bytes", size_max);
  }
  if (client().buffered_size + payload.size() > client().buffered_size_max()) {
    return refuse(condition::limit_exceeded, "the connection has too many unfinished messages");
  }
  client().buffered_size += payload.size();
  parts_.append(payload);
  return {};
}

void Inlet::drop_from(std::size_t size) {
  client().buffered_size -= parts_.size() - size;
  parts_.truncate(size);
  parts_.trim(0);
}

Handled Inlet::conclude(const Label& label, ByteView bytes) {
  OpenTransaction* transaction = nullptr;
  if (label.transaction) {
    const auto found = client().transactions.find(*label.transaction);
    KOINE_TRY(found);
    transaction = *found;
  }
  const Intake intake = take({bytes, label.format, transaction ? &transaction->work() : nullptr});
  if (!intake) {
    const Refusal& refusal = intake.error();
    // One that is settled cannot be handed back, so it waits for room.
    if (refusal.is_stall() || (refusal.is_passing && label.is_settled)) return Refusal::stall();
    if (transaction != nullptr) transaction->spoil(refusal.description);
    if (label.is_settled) return refusal;
  }
  if (!label.is_settled) report(label, intake);
  return {};
}

void Inlet::report(const Label& label, const Intake& intake) {
  if (intake && intake->is_null() && !label.transaction) {
    session().accept(label.id);
    return;
  }
  std::string state =
      intake ? std::string(intake->bytes) : encode(Rejected{intake.error().to_fault()});
  if (state.empty()) state = encode(Accepted{});
  if (label.transaction) state = encode(TransactionalState{{*label.transaction}, {state}});
  session().send(
      Disposition{.is_receiver = true, .first = label.id, .settled = true, .state = {state}});
}

}  // namespace koine::amqp10
