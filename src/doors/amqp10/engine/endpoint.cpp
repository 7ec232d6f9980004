#include "doors/amqp10/engine/endpoint.h"

#include "doors/amqp10/engine/session.h"

namespace koine::amqp10 {

Endpoint::Endpoint(const Attaching& attaching)
    : session_(attaching.session),
      client_(attaching.client),
      name_(attaching.attach.name),
      handle_(attaching.attach.handle),
      is_outlet_(attaching.attach.is_receiver),
      snd_settle_mode_(attaching.attach.snd_settle_mode),
      rcv_settle_mode_(attaching.attach.rcv_settle_mode),
      peer_terminus_((is_outlet_ ? attaching.attach.target : attaching.attach.source).bytes) {}

Endpoint::~Endpoint() { client_.alarms.erase({alarm_, this}); }

HostHandle& Endpoint::host() const {
  KOINE_CHECK(client_.handle != nullptr);
  return *client_.handle;
}

void Endpoint::answer(Attach reply) {
  reply.name = name_;
  reply.handle = handle_;
  reply.is_receiver = !is_outlet_;
  reply.snd_settle_mode = snd_settle_mode_;
  // An inlet settles at once whatever this says: some senders ask for more, and then do not wait.
  reply.rcv_settle_mode = rcv_settle_mode_;
  (is_outlet_ ? reply.target : reply.source) = {peer_terminus_};
  if (is_outlet_) reply.initial_delivery_count = 0;
  reply.max_message_size = is_outlet_ ? INT32_MAX : client_.gate.limits().message_size;
  session_.send(reply);
  peer_terminus_ = std::string();
  is_answered_ = true;
  on_answered();
}

void Endpoint::end_soon(Refusal reason) {
  end_reason_ = std::move(reason);
  wake();
}

void Endpoint::wake() {
  if (!is_listed<Woken>(*this)) client_.woken.push_back(*this);
  client_.link.wake();
}

void Endpoint::wake_at(Instant when) {
  client_.alarms.erase({std::exchange(alarm_, when), this});
  if (when == never) return;
  client_.alarms.emplace(when, this);
  client_.link.wake_at(client_.alarms.begin()->first);
}

}  // namespace koine::amqp10
