#pragma once

#include <optional>

#include "doors/amqp09/session.h"

namespace koine::amqp09 {

/// From `connection.start` to `connection.open-ok`. It is done when the session has its host.
class Handshake {
 public:
  explicit Handshake(Session& session) : session_(session) {}

  void start();
  Verdict on_method(ByteView payload);

 private:
  Verdict on(const ConnectionStartOk& method);
  Verdict on(const ConnectionTuneOk& method);
  Verdict on(const ConnectionOpen& method);

  Session& session_;
  MethodId expected_ = ConnectionStartOk::id;
  Login login_{session_.link};
  std::optional<Principal> principal_;
  std::string client_name_;
  std::chrono::seconds heartbeat_{};
};

}  // namespace koine::amqp09
