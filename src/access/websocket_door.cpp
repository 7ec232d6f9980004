#include "access/websocket_door.h"

namespace koine {

WebSocketDoor::WebSocketDoor(Link& link, std::unique_ptr<Door> inner,
                             std::optional<std::size_t> message_size_max)
    : link_(link),
      inner_(std::move(inner)),
      is_stream_(!message_size_max),
      decoder_(message_size_max) {
  link_.wrap_output(websocket::wrap_message);
}

WebSocketDoor::~WebSocketDoor() {
  inner_.reset();
  websocket::write_close(link_.unwrapped_out(), close_code_);
}

Door::Progress WebSocketDoor::receive(ByteView input) {
  if (!drain()) return {.stalled = true};
  decoder_.feed(input);
  if (!decoder_.pongs().empty()) link_.unwrapped_out().append(decoder_.pongs().view());
  decoder_.pongs().clear();
  return {input.size(), !drain()};
}

void WebSocketDoor::on_shutdown() {
  close_code_ = websocket::CloseCode::GoingAway;
  inner_->on_shutdown();
}

bool WebSocketDoor::drain() {
  while (link_.stage() != Link::Stage::Closed) {
    const std::optional<ByteView> front = decoder_.front();
    if (!front) break;
    const Progress progress = inner_->receive(*front);
    if (is_stream_ || !progress.stalled)
      decoder_.consume(is_stream_ ? progress.consumed : front->size());
    if (progress.stalled) return false;
    if (is_stream_) break;
  }
  if (const auto code = decoder_.end()) {
    close_code_ = *code;
    link_.close();
  }
  return true;
}

}  // namespace koine
