#pragma once

#include <map>
#include <memory>

#include "access/door.h"
#include "doors/amqp09/channel.h"
#include "doors/amqp09/handshake.h"

namespace koine::amqp09 {

/// Splits the input into frames and gives each to the handshake or to its channel. Opens and
/// closes channels, and itself.
class Connection final : public Door {
 public:
  Connection(Gate& gate, Link& link) : session_{gate, link} {}

  Progress receive(ByteView input) override;
  void on_wake() override;
  void on_shutdown() override;

 private:
  enum class Stage : std::uint8_t { Header, Running, Closing, Closed };

  /// Returns how much of the input it took.
  std::size_t read_protocol_header(ByteView input);
  /// Makes the frame as 0-9-1 would have it.
  void translate(Frame& frame);
  Verdict on_frame(const Frame& frame);
  Verdict on_connection_method(ByteView payload);
  Verdict on_channel_frame(const Frame& frame);
  Verdict on_frame_without_channel(const Frame& frame);
  Verdict open_channel(const Frame& frame);
  /// False if the frame must be tried again later.
  bool act_on(const Refusal& refusal, const Frame& frame);
  void set_blocked(bool blocked, std::string_view reason);

  /// Makes `current_` the open channel of that number, or null.
  void select(std::uint16_t number);
  void end_channel(std::uint16_t number);
  void end_all_channels();
  void close_channel(std::uint16_t number, const Refusal& refusal, MethodId cause);
  void close(const Refusal& refusal, MethodId cause);
  void finish();

  Session session_;
  Handshake handshake_{session_};
  /// A null channel is one that the broker has closed, and whose close-ok has not come.
  std::map<std::uint16_t, std::unique_ptr<Channel>> channels_;
  /// The channel of the last frame. Only it can have confirms that are not yet written.
  Channel* current_ = nullptr;
  Buffer translated_;
  Stage stage_ = Stage::Header;
  bool blocked_ = false;
};

}  // namespace koine::amqp09
