#pragma once

#include <deque>
#include <optional>

#include "wire/websocket/frames.h"

struct wslay_event_context;

namespace koine::websocket {

/// Turns a client's frames into the bytes of its messages.
class Decoder {
 public:
  /// With no limit, the messages are one stream, and where each ends is not kept.
  explicit Decoder(std::optional<std::size_t> message_size_max);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder();

  /// Takes all of `input`, which may hold any bytes at all. After an end it takes no notice.
  void feed(ByteView input);

  /// All of the stream that has come, or the next whole message.
  [[nodiscard]] std::optional<ByteView> front() const;
  /// Requires: it is the whole message, unless this is a stream.
  void consume(std::size_t size);
  /// The answers to pings, for the caller to send and clear.
  [[nodiscard]] Buffer& pongs() { return pongs_; }
  /// Set once the client has closed or has broken the protocol: the code to answer with.
  [[nodiscard]] std::optional<CloseCode> end() const { return end_; }

 private:
  struct Callbacks;

  const std::optional<std::size_t> message_size_max_;
  wslay_event_context* context_ = nullptr;
  ByteView input_;
  bool is_in_data_frame_ = false;
  /// Of the frames so far of a message that is not whole yet.
  std::size_t partial_size_ = 0;
  Buffer bytes_;
  std::deque<std::size_t> message_sizes_;
  Buffer pongs_;
  std::optional<CloseCode> end_;
};

}  // namespace koine::websocket
