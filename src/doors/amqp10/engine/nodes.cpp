#include "doors/amqp10/engine/nodes.h"

#include "doors/amqp10/engine/arrival.h"
#include "doors/amqp10/engine/client.h"

namespace koine::amqp10 {
namespace {

std::string encode_reply(const Reply& reply, const Incoming& request) {
  const Properties& asked = request.properties;
  return written([&](Writer& writer) {
    writer.put(Properties{
        .subject = reply.subject,
        .correlation_id = asked.message_id.is_null() ? asked.correlation_id : asked.message_id});
    if (!reply.application_properties.empty()) {
      writer.describe(Descriptor::ApplicationProperties);
      writer.put(Encoded{reply.application_properties});
    }
    writer.describe(Descriptor::Value);
    writer.put(Encoded{reply.body});
  });
}

}  // namespace

ReplyOutlet::ReplyOutlet(const Attaching& attaching)
    : Outlet(attaching),
      node_(attaching.address().value_or("")),
      address_(attaching.target ? attaching.target->address.value_or("") : "") {
  client().reply_outlets.push_back(*this);
}

ReplyOutlet::~ReplyOutlet() {
  for (const std::string& reply : waiting_) client().buffered_size -= reply.size();
}

Handled ReplyOutlet::on_room() {
  for (; !waiting_.empty() && can_send(); waiting_.pop_front()) {
    client().buffered_size -= waiting_.front().size();
    send({waiting_.front()}, nullptr);
  }
  if (waiting_.empty()) finish_drain();
  return {};
}

Intake NodeInlet::take(const Shipment& shipment) {
  KOINE_TRY(require_plain_format(shipment));
  Incoming request;
  KOINE_TRY(read_message(shipment.bytes, request));
  ReplyOutlet* outlet = outlet_for(request);
  if (outlet == nullptr) {
    return refuse(condition::precondition_failed, "no link is attached for the replies of {}",
                  in_quotes(node_));
  }
  if (client().buffered_size > client().buffered_size_max()) {
    return refuse(condition::limit_exceeded, "too many replies are waiting for credit");
  }
  if (client().link.is_congested()) return Refusal::stall();
  const std::optional<Reply> reply = serve(request, shipment.transaction);
  if (!reply) return Refusal::stall();
  client().buffered_size += outlet->waiting_.emplace_back(encode_reply(*reply, request)).size();
  // Later, because some clients take no reply before the request's own disposition.
  outlet->wake();
  return Encoded{};
}

// Clients name the link for replies by its target, by its name, or not at all.
ReplyOutlet* NodeInlet::outlet_for(const Incoming& request) const {
  const std::optional<std::string_view> reply_to = request.properties.reply_to;
  ReplyOutlet* best = nullptr;
  int best_rank = 0;
  for (ReplyOutlet& outlet : client().reply_outlets) {
    if (outlet.node_ != node_) continue;
    const bool is_named = outlet.address_ == reply_to || outlet.name() == reply_to;
    const int rank = 1 + (is_named ? 2 : 0) + (&outlet.session() == &session() ? 1 : 0);
    if (rank < best_rank) continue;
    best = &outlet;
    best_rank = rank;
  }
  return best;
}

}  // namespace koine::amqp10
