#pragma once

#include <map>

#include "access/door.h"
#include "doors/amqp10/engine/sasl.h"
#include "doors/amqp10/engine/session.h"

namespace koine::amqp10 {

/// One connection: its headers, SASL, open and close, and the frames of its sessions.
class Connection final : public Door {
 public:
  /// Requires: `containers` outlives this.
  Connection(Gate& gate, Link& link, Containers& containers, std::unique_ptr<Dialects> dialects);
  ~Connection() override;

  Progress receive(ByteView input) override;
  void on_wake() override;
  void on_shutdown() override;

 private:
  enum class Stage : std::uint8_t { FirstHeader, Sasl, SecondHeader, Opening, Open, Closed };

  /// Gives how much of `input` it took: 0 if it needs more.
  Result<std::size_t, Refusal> take(ByteView input);
  void on_header(ByteView header);
  Handled on_sasl(const Frame& frame);
  Handled on_frame(const Frame& frame);
  Handled on_session_frame(Session& session, const Frame& frame);
  Handled on_open(const Open& open);
  Handled claim_container(const Open& open);
  Handled on_begin(std::uint16_t channel, const Begin& begin);
  void send_open(bool will_close);
  void flush_accepted();
  void fail(const Refusal& refusal);
  void close(Parting parting);

  Client client_;
  Sasl sasl_{client_};
  const std::unique_ptr<Dialects> dialects_;
  Containers& containers_;
  std::optional<Containers::iterator> container_;
  std::map<std::uint16_t, Session> sessions_;
  /// The one that had the last frame, and so may owe a disposition. May be null.
  Session* current_ = nullptr;
  std::uint16_t current_channel_ = 0;
  Stage stage_ = Stage::FirstHeader;
};

}  // namespace koine::amqp10
