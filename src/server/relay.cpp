#include "server/relay.h"

#include "server/tls_stream.h"

namespace koine {

Relay::Relay(Link& link, const Whereabouts& whereabouts, const Endpoint& to, Buffer opening)
    : link_(link), opening_(std::move(opening)) {
  link_.on_drained([this] { link_.wake(); });
  EventLoop& loop = whereabouts.loop();
  loop.connect(to, [weak = std::weak_ptr(self_), tls = whereabouts.tls(),
                    &loop](std::unique_ptr<Stream> socket) {
    const std::shared_ptr<Relay*> self = weak.lock();
    if (!self) return;
    Relay& relay = **self;
    relay.has_ended_ = socket == nullptr;
    if (socket) relay.stream_ = with_tls(std::move(socket), tls, loop, TlsSide::Client);
    relay.link_.wake();
  });
}

Door::Progress Relay::send(ByteView input) {
  const std::size_t consumed = opening_.empty() ? write(input) : 0;
  return {consumed, consumed < input.size()};
}

void Relay::end_input() {
  if (!std::exchange(has_input_ended_, true)) link_.wake();
}

void Relay::go_on() {
  constexpr std::size_t read_size = 64 * kibibyte;
  while (stream_ && is_readable_ && !has_ended_ && !link_.is_congested()) {
    Buffer& out = link_.out();
    const Stream::Transfer transfer = stream_->read({out.reserve(read_size), read_size});
    out.extend(transfer.count);
    is_answered_ |= transfer.count > 0;
    has_ended_ = transfer.ended;
    if (transfer.count == read_size || has_ended_) continue;
    is_readable_ = false;
    stream_->when_readable([this] {
      is_readable_ = true;
      link_.wake();
    });
  }
  opening_.consume(write(opening_.view()));
  opening_.trim(0);
  if (has_input_ended_ && stream_ && opening_.empty() && !std::exchange(has_output_ended_, true))
    stream_->end_output();
}

std::size_t Relay::write(ByteView bytes) {
  if (!stream_ || has_ended_ || !is_writable_ || bytes.empty()) return 0;
  const Stream::Transfer transfer = stream_->write(bytes);
  has_sent_ |= transfer.count > 0 || transfer.ended;
  // Its last words may still be read, and then reading ends too.
  if (transfer.ended) return bytes.size();
  is_writable_ = transfer.count == bytes.size();
  if (!is_writable_) {
    stream_->when_writable([this] {
      is_writable_ = true;
      link_.wake();
    });
  }
  return transfer.count;
}

}  // namespace koine
