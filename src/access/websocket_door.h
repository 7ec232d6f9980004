#pragma once

#include <memory>

#include "access/door.h"
#include "access/link.h"
#include "wire/websocket/decoder.h"

namespace koine {

/// Carries another door over a WebSocket whose handshake is done. Each of that door's calls of
/// `Link::out` starts a message.
class WebSocketDoor final : public Door {
 public:
  /// With a `message_size_max`, the inner door is offered one whole message at a time, and takes it
  /// unless it stalls. Without, it reads all the messages as one stream.
  WebSocketDoor(Link& link, std::unique_ptr<Door> inner,
                std::optional<std::size_t> message_size_max);
  ~WebSocketDoor() override;

  Progress receive(ByteView input) override;
  void on_wake() override { inner_->on_wake(); }
  void on_shutdown() override;

 private:
  /// False if the inner door has stalled.
  bool drain();

  Link& link_;
  std::unique_ptr<Door> inner_;
  const bool is_stream_;
  websocket::Decoder decoder_;
  websocket::CloseCode close_code_ = websocket::CloseCode::Normal;
};

}  // namespace koine
