#pragma once

#include <array>
#include <functional>
#include <set>

#include "sdk/amqp/inbox.h"

namespace koine::sdk::amqp {

/// A broker refuses a request by closing its channel, which must not take deliveries with it.
enum Channel : amqp_channel_t { Consuming = 1, Publishing = 2 };

/// Why the broker has closed a channel.
struct Closure {
  std::uint16_t code = 0;
  Fault fault;
};

/// An open connection and its two channels, each opened when it is needed. Whatever the broker
/// sends is noted during any wait. After a fault of the connection every wait is `Lost`.
class Session {
 public:
  Session(Wire wire, Millis timeout) : wire_(std::move(wire)), timeout_(timeout) {}

  [[nodiscard]] const Wire& wire() const { return wire_; }
  [[nodiscard]] Inbox& inbox() { return inbox_; }
  [[nodiscard]] Outcome<void> health() const;

  /// Waits for the method's `-ok`, or else for the closure that refuses it.
  template <typename Arguments>
  Outcome<std::optional<Closure>> ask(Channel channel, amqp_method_number_t id,
                                      Arguments arguments) {
    KOINE_TRY(open_channel(channel));
    wire_.put(channel, id, arguments);
    return await_answer(channel, id);
  }

  /// The same, where any refusal is a fault.
  template <typename Arguments>
  Outcome<void> call(Channel channel, amqp_method_number_t id, Arguments arguments) {
    const Outcome<std::optional<Closure>> closure = ask(channel, id, arguments);
    KOINE_TRY(closure);
    return *closure ? (*closure)->fault : Outcome<void>();
  }

  /// Waits only when many are unconfirmed. Requires: `queue` fits a short string.
  Outcome<void> publish(std::string_view queue, const Parcel& parcel);
  /// Fails if any publish since the last call was returned or refused.
  Outcome<void> await_confirms();

  Outcome<void> send_settlements();
  /// Returns when the inbox has a delivery or the subscription has ended, or at `deadline`.
  Outcome<void> await_delivery(Instant deadline);
  /// Takes in what has come, and sends what is due. It does not wait.
  Outcome<void> catch_up();
  /// Succeeds once the broker has had all that was sent.
  Outcome<void> close();

 private:
  struct ChannelState {
    bool is_open = false;
    amqp_method_number_t last_answer = 0;
    std::optional<Closure> closure;
  };

  Outcome<void> open_channel(Channel channel);
  Outcome<std::optional<Closure>> await_answer(amqp_channel_t channel, amqp_method_number_t asked);
  /// Fails if the broker takes longer than the timeout.
  Outcome<void> await(const std::function<bool()>& is_done);
  /// False if nothing has come by `deadline`.
  Outcome<bool> exchange(Instant deadline);
  Outcome<void> handle_input();
  Outcome<void> handle_method(amqp_channel_t channel, const amqp_method_t& method);
  Outcome<void> handle_closure(amqp_channel_t channel, const amqp_channel_close_t& close);
  void confirm(std::uint64_t tag, bool is_multiple);
  Fault fail(Fault fault);

  Wire wire_;
  Millis timeout_;
  Inbox inbox_;
  /// By number. The first is the connection's own.
  std::array<ChannelState, 3> channels_;
  std::uint64_t published_count_ = 0;
  std::set<std::uint64_t> unconfirmed_;
  std::optional<Fault> publish_fault_;
  /// The broker's reason, while it takes no publishes.
  std::optional<std::string> blocked_by_;
  std::optional<Fault> broken_by_;
};

}  // namespace koine::sdk::amqp
