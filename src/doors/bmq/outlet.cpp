#include "doors/bmq/outlet.h"

#include "access/delivery_headers.h"
#include "core/trail.h"
#include "envelope/crossing.h"
#include "wire/bmq/control_codec.h"
#include "wire/bmq/message_codec.h"

namespace koine::bmq {

void Outlet::add_ack(const Ack& ack) {
  constexpr std::size_t acks_per_event = 1024;
  acks_.push_back(ack);
  if (acks_.size() == acks_per_event) flush_acks();
}

void Outlet::flush_acks() {
  if (acks_.empty()) return;
  write_acks(link_.out(), acks_);
  acks_.clear();
}

void Outlet::reply(const Control& control) {
  flush_acks();
  write_control(link_.out(), dialect_.encoding, control);
}

void Outlet::send(Push push, const Delivery& delivery) {
  push.style = dialect_.style;
  std::string unwrapped;
  add_content(push, delivery, unwrapped);
  Buffer& out = link_.out();
  write_event(out, EventType::Push, [&] { write_push(out, push); });
  properties_.reset(64 * kibibyte);
  // A client speaks only when it is asked, and the link asks only when it has nothing else to send.
  const WallTime now = handle_.wall_time();
  if (dialect_.answers_heartbeats && abs(now - last_contact_) >= heartbeat_interval) {
    out.append(heartbeat_request);
    last_contact_ = now;
  }
}

void Outlet::add_content(Push& push, const Delivery& delivery, std::string& unwrapped) {
  push.payload = delivery.message.body;
  if (delivery.message.format != Format::Bmq || !amended_headers_of(delivery).empty()) {
    Message message = handle_.decode(delivery);
    envelope::unwrap_frame(message, delivery.message.format, unwrapped);
    push.payload = message.body;
    write_properties(properties_, properties_of(message), dialect_.style);
  } else if (const std::optional<StoredHead> head = parse_stored_head(delivery.message.head)) {
    head->properties.write(properties_, dialect_.style);
  }
  push.properties = properties_.view();
}

}  // namespace koine::bmq
