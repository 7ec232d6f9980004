#pragma once

#include "sdk/amqp/library.h"
#include "sdk/net/stream.h"

namespace koine::sdk::amqp {

/// Frames to and from a broker, and heartbeats. rabbitmq-c encodes and decodes, but its sockets
/// are not used: a write to one has no timeout.
class Wire {
 public:
  /// Connects, logs in and opens the virtual host.
  static Outcome<Wire> open(const Url& url);

  [[nodiscard]] std::string peer() const { return stream_.endpoint().text(); }
  [[nodiscard]] const std::string& user() const { return user_; }
  /// How often `fill` must be called to keep the connection. Zero if there are no heartbeats.
  [[nodiscard]] Millis pulse() const { return heartbeat_ / 4; }
  [[nodiscard]] std::size_t frame_size_max() const { return frame_size_max_; }
  [[nodiscard]] std::size_t unsent_size() const { return output_.size(); }

  /// Requires: each short string fits.
  template <typename Arguments>
  void put(amqp_channel_t channel, amqp_method_number_t id, Arguments arguments) {
    put_method(channel, id, &arguments);
  }
  void put_content(amqp_channel_t channel, ByteView properties, ByteView body);
  Outcome<void> flush();

  /// Flushes, and reads more. False if nothing comes by `deadline`.
  Outcome<bool> fill(Instant deadline);

  /// The next frame of what has been read, or null. It lasts until the next call. The broker's
  /// `connection.close` is answered, and is a fault.
  Outcome<const amqp_frame_t*> next_frame();

 private:
  Wire(Stream stream, std::string user);

  Outcome<void> shake_hands(const Url& url, std::optional<std::int64_t> heartbeat_seconds);
  void put_login(std::string_view password);
  Outcome<amqp_method_t> expect(amqp_method_number_t id, Instant deadline);
  void put_method(amqp_channel_t channel, amqp_method_number_t id, void* arguments);
  Fault closed(const amqp_connection_close_t& close);

  Stream stream_;
  std::string user_;
  std::unique_ptr<amqp_connection_state_t_, int (*)(amqp_connection_state_t)> decoder_;
  amqp_frame_t frame_{};
  Buffer input_;
  Buffer output_;
  std::size_t frame_size_max_ = AMQP_DEFAULT_FRAME_SIZE;
  Millis heartbeat_{};
  Instant last_written_;
  Instant last_read_;
};

}  // namespace koine::sdk::amqp
