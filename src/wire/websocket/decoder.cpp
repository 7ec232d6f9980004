#include "wire/websocket/decoder.h"

#include <wslay/wslay.h>

namespace koine::websocket {

struct Decoder::Callbacks {
  static Decoder& of(void* user) { return *static_cast<Decoder*>(user); }

  static ssize_t read(wslay_event_context_ptr context, std::uint8_t* into, std::size_t size, int,
                      void* user) {
    Decoder& it = of(user);
    if (it.input_.empty() || it.end_) {
      wslay_event_set_error(context, WSLAY_ERR_WOULDBLOCK);
      return -1;
    }
    const std::size_t count = it.input_.copy(reinterpret_cast<char*>(into), size);
    it.input_.remove_prefix(count);
    return static_cast<ssize_t>(count);
  }

  /// The library's own answers would not wait their turn, so they are dropped.
  static ssize_t discard(wslay_event_context_ptr, const std::uint8_t*, std::size_t size, int,
                         void*) {
    return static_cast<ssize_t>(size);
  }

  static void on_frame(wslay_event_context_ptr, const wslay_event_on_frame_recv_start_arg* frame,
                       void* user) {
    Decoder& it = of(user);
    it.is_in_data_frame_ = wslay_is_ctrl_frame(frame->opcode) == 0;
    if (it.end_ || !it.is_in_data_frame_ || !it.message_size_max_) return;
    if (frame->payload_length > *it.message_size_max_ - it.partial_size_) {
      it.end_ = CloseCode::TooLarge;
    } else {
      it.partial_size_ += frame->payload_length;
    }
  }

  static void on_bytes(wslay_event_context_ptr, const wslay_event_on_frame_recv_chunk_arg* chunk,
                       void* user) {
    Decoder& it = of(user);
    if (!it.end_ && it.is_in_data_frame_)
      it.bytes_.append({reinterpret_cast<const char*>(chunk->data), chunk->data_length});
  }

  static void on_message(wslay_event_context_ptr, const wslay_event_on_msg_recv_arg* message,
                         void* user) {
    Decoder& it = of(user);
    if (it.end_ || message->opcode == WSLAY_PONG) return;
    if (message->opcode == WSLAY_PING) {
      write_pong(it.pongs_, {reinterpret_cast<const char*>(message->msg), message->msg_length});
    } else if (message->opcode == WSLAY_CONNECTION_CLOSE && message->msg_length == 1) {
      it.end_ = CloseCode::ProtocolError;
    } else if (message->opcode == WSLAY_CONNECTION_CLOSE) {
      it.end_ = message->status_code == 0 ? CloseCode::Normal : CloseCode{message->status_code};
    } else if (it.message_size_max_) {
      it.message_sizes_.push_back(std::exchange(it.partial_size_, 0));
    }
  }
};

Decoder::Decoder(std::optional<std::size_t> message_size_max)
    : message_size_max_(message_size_max) {
  const wslay_event_callbacks callbacks{.recv_callback = Callbacks::read,
                                        .send_callback = Callbacks::discard,
                                        .on_frame_recv_start_callback = Callbacks::on_frame,
                                        .on_frame_recv_chunk_callback = Callbacks::on_bytes,
                                        .on_msg_recv_callback = Callbacks::on_message};
  KOINE_CHECK(wslay_event_context_server_init(&context_, &callbacks, this) == 0);
  wslay_event_config_set_no_buffering(context_, 1);
}

Decoder::~Decoder() { wslay_event_context_free(context_); }

void Decoder::feed(ByteView input) {
  if (end_) return;
  input_ = input;
  const bool has_failed = wslay_event_recv(context_) != 0 || wslay_event_send(context_) != 0;
  input_ = {};
  if (end_ || (!has_failed && wslay_event_get_read_enabled(context_) != 0)) return;
  end_ =
      has_failed ? CloseCode::ProtocolError : CloseCode{wslay_event_get_status_code_sent(context_)};
}

std::optional<ByteView> Decoder::front() const {
  if (!message_size_max_) return bytes_.empty() ? std::nullopt : std::optional(bytes_.view());
  if (message_sizes_.empty()) return std::nullopt;
  return bytes_.view().substr(0, message_sizes_.front());
}

void Decoder::consume(std::size_t size) {
  bytes_.consume(size);
  bytes_.trim(512 * kibibyte);
  if (message_size_max_) message_sizes_.pop_front();
}

}  // namespace koine::websocket
