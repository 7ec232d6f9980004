#pragma once

#include <memory>
#include <string>

#include "base/list.h"
#include "doors/amqp10/engine/refusal.h"

namespace koine {
class HostHandle;
}

namespace koine::amqp10 {

class Session;
struct Client;
struct Woken;

/// A client's request for a link. Its views last only for the call that shows it.
struct Attaching {
  Session& session;
  Client& client;
  Attach attach;
  std::optional<Source> source;
  /// Nothing for a link to the transaction coordinator too.
  std::optional<Target> target;

  /// That of the broker's end.
  [[nodiscard]] std::optional<std::string_view> address() const {
    if (attach.is_receiver) return source ? source->address : std::nullopt;
    return target ? target->address : std::nullopt;
  }
};

/// Why a link ends.
enum class Parting : std::uint8_t {
  /// The client closed it, ended its session or closed its connection.
  Orderly,
  /// The connection was lost, or the broker ended the link.
  Abrupt,
};

/// The broker's end of one link. A refusal from any of its calls ends the link with that error.
class Endpoint : public ListHook<Woken> {
 public:
  explicit Endpoint(const Attaching& attaching);
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;
  virtual ~Endpoint();

  [[nodiscard]] Session& session() const { return session_; }
  [[nodiscard]] std::uint32_t handle() const { return handle_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool is_outlet() const { return is_outlet_; }
  [[nodiscard]] bool is_answered() const { return is_answered_; }

  /// Attaches the link. `reply` has the broker's own terminus; the rest is filled in.
  void answer(Attach reply);

  /// Ends the link as soon as that is safe, which it is not inside a delivery.
  void end_soon(Refusal reason);
  [[nodiscard]] const std::optional<Refusal>& end_reason() const { return end_reason_; }

  virtual Handled on_flow(const Flow& flow) = 0;
  /// Follows `wake` and the time set by `wake_at`.
  virtual Handled on_wake() { return {}; }
  /// The client has closed the link, rather than only detached it.
  virtual Handled on_closed() { return {}; }

 protected:
  [[nodiscard]] std::uint8_t rcv_settle_mode() const { return rcv_settle_mode_; }
  [[nodiscard]] Client& client() const { return client_; }
  /// Requires: the client has entered.
  [[nodiscard]] HostHandle& host() const;
  /// Safe inside a delivery.
  void wake();
  /// Replaces any earlier time.
  void wake_at(Instant when);
  virtual void on_answered() {}

 private:
  Session& session_;
  Client& client_;
  const std::string name_;
  const std::uint32_t handle_;
  const bool is_outlet_;
  const std::uint8_t snd_settle_mode_;
  const std::uint8_t rcv_settle_mode_;
  /// Encoded, until it has been echoed.
  std::string peer_terminus_;
  bool is_answered_ = false;
  std::optional<Refusal> end_reason_;
  Instant alarm_ = never;
};

using Opened = Result<std::unique_ptr<Endpoint>, Refusal>;

/// Says what the addresses of one connection mean.
class Dialects {
 public:
  virtual ~Dialects() = default;

  /// The link answers, at once or later. The client may not have entered.
  virtual Opened open(const Attaching& attaching) = 0;
};

/// Answers with the terminus that the client asked for.
template <typename T>
[[nodiscard]] Opened as_asked(std::unique_ptr<T> endpoint, const Attaching& attaching) {
  endpoint->answer({.source = attaching.attach.source, .target = attaching.attach.target});
  return Opened(std::move(endpoint));
}

}  // namespace koine::amqp10
