#pragma once

#include <proton/connection_driver.h>

#include <functional>

#include "sdk/net/stream.h"

namespace koine::sdk::proton {

struct Greeting {
  /// With a user it is SASL PLAIN, and otherwise ANONYMOUS.
  std::optional<std::string> user;
  std::string password;
  /// A broker that sends nothing for this long is taken for dead.
  Millis silence_max{};
};

/// An AMQP 1.0 connection with one session. Proton keeps the protocol's state, and nothing moves
/// between it and the broker except during these calls. Once one has failed, all do.
class Client {
 public:
  using Condition = std::function<bool()>;

  static Outcome<std::unique_ptr<Client>> connect(const Endpoint& endpoint, const Url& url,
                                                  const Greeting& greeting);

  Client(Stream stream, Millis timeout, const Greeting& greeting);
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;
  /// Waits for the broker to close its side, which shows that it has read all that was sent.
  ~Client();

  [[nodiscard]] pn_session_t* session() const { return session_; }
  [[nodiscard]] const Endpoint& endpoint() const { return stream_.endpoint(); }
  [[nodiscard]] Millis timeout() const { return timeout_; }

  /// Writes what Proton has to send.
  Outcome<void> flush();

  /// False if `is_met` does not come true within `wait`. Even with no wait it reads what has come.
  Outcome<bool> wait_for(const Condition& is_met, Millis wait);

  /// The same, for what must come within the URL's timeout. `what` follows "did not".
  Outcome<void> await(const Condition& is_met, std::string_view what);

  /// Reads what has come, and sends a heartbeat if one is due.
  Outcome<void> poll();

 private:
  Outcome<void> check_alive() const;
  Outcome<void> exchange(Millis wait);
  Outcome<void> read(Millis wait);
  void handle_events();
  void note_ending();
  Fault fail(Fault fault);

  Stream stream_;
  Millis timeout_;
  pn_connection_driver_t driver_{};
  pn_session_t* session_ = nullptr;
  /// Empty between calls: Proton takes it all, and holds no more than a frame unparsed.
  Buffer input_;
  Instant next_tick_ = never;
  std::optional<Fault> failure_;
};

}  // namespace koine::sdk::proton
