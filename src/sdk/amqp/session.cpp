#include "sdk/amqp/session.h"

#include "base/text.h"
#include "sdk/amqp/properties.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/warning.h"
#include "wire/amqp09/content.h"

namespace koine::sdk::amqp {
namespace {

constexpr std::size_t unconfirmed_count_max = 1000;
constexpr std::size_t unsent_size_max = 256 * kibibyte;

}  // namespace

Outcome<void> Session::health() const { return broken_by_ ? *broken_by_ : Outcome<void>(); }

Outcome<void> Session::open_channel(Channel channel) {
  KOINE_TRY(health());
  if (channels_[channel].is_open) return {};
  channels_[channel] = {.is_open = true};
  KOINE_TRY(call(channel, AMQP_CHANNEL_OPEN_METHOD, amqp_channel_open_t{bytes_of("")}));
  if (channel != Publishing) return {};
  published_count_ = 0;
  return call(channel, AMQP_CONFIRM_SELECT_METHOD, amqp_confirm_select_t{});
}

Outcome<std::optional<Closure>> Session::await_answer(amqp_channel_t channel,
                                                      amqp_method_number_t asked) {
  ChannelState& state = channels_.at(channel);
  state.last_answer = 0;
  // Each `-ok` has the number after its request's.
  KOINE_TRY(await([&] { return state.last_answer == asked + 1 || state.closure; }));
  return state.closure;
}

Outcome<void> Session::publish(std::string_view queue, const Parcel& parcel) {
  const Buffer properties = write_properties(parcel, wire_.user());
  if (amqp09::header_frame_size(properties.view()) > wire_.frame_size_max()) {
    return refused("a message's properties and headers have {} bytes, and {} takes {} at most",
                   properties.size(), wire_.peer(),
                   wire_.frame_size_max() - amqp09::header_frame_size({}));
  }
  if (publish_fault_) return *publish_fault_;
  KOINE_TRY(open_channel(Publishing));
  wire_.put(Publishing, AMQP_BASIC_PUBLISH_METHOD,
            amqp_basic_publish_t{
                .exchange = bytes_of(""), .routing_key = bytes_of(queue), .mandatory = 1});
  wire_.put_content(Publishing, properties.view(), parcel.body);
  unconfirmed_.insert(++published_count_);
  if (wire_.unsent_size() >= unsent_size_max) KOINE_TRY(catch_up());
  if (unconfirmed_.size() < unconfirmed_count_max) return {};
  return await([this] { return unconfirmed_.size() <= unconfirmed_count_max / 2; });
}

Outcome<void> Session::await_confirms() {
  KOINE_TRY(await([this] { return unconfirmed_.empty(); }));
  return publish_fault_ ? *std::exchange(publish_fault_, std::nullopt) : Outcome<void>();
}

Outcome<void> Session::send_settlements() {
  KOINE_TRY(health());
  inbox_.put_settlements(wire_, Consuming);
  const Outcome<void> flushed = wire_.flush();
  return flushed ? flushed : fail(flushed.error());
}

Outcome<void> Session::await_delivery(Instant deadline) {
  while (!inbox_.has_ready() && !inbox_.consumer_tag().empty()) {
    KOINE_TRY(exchange(deadline));
    if (instant_now() >= deadline) break;
  }
  return {};
}

Outcome<void> Session::catch_up() {
  for (;;) {
    const Outcome<bool> has_come = exchange(instant_now());
    KOINE_TRY(has_come);
    if (!*has_come) return {};
  }
}

Outcome<void> Session::close() {
  KOINE_TRY(send_settlements());
  // RabbitMQ answers this only after the acknowledgements before it.
  if (channels_[Consuming].is_open) {
    KOINE_TRY(call(Consuming, AMQP_CHANNEL_CLOSE_METHOD,
                   amqp_channel_close_t{AMQP_REPLY_SUCCESS, bytes_of("")}));
  }
  wire_.put(0, AMQP_CONNECTION_CLOSE_METHOD,
            amqp_connection_close_t{AMQP_REPLY_SUCCESS, bytes_of("")});
  // Nothing depends on the answer, but without the wait the broker logs an abrupt end.
  if (!blocked_by_) std::ignore = await_answer(0, AMQP_CONNECTION_CLOSE_METHOD);
  return {};
}

Outcome<void> Session::await(const std::function<bool()>& is_done) {
  KOINE_TRY(health());
  const Instant deadline = instant_now() + timeout_;
  while (!is_done()) {
    if (instant_now() >= deadline) return fail(lost("{} did not answer in time", wire_.peer()));
    KOINE_TRY(exchange(deadline));
  }
  return {};
}

Outcome<bool> Session::exchange(Instant deadline) {
  KOINE_TRY(health());
  inbox_.put_settlements(wire_, Consuming);
  const Outcome<bool> has_come = wire_.fill(deadline);
  if (!has_come) return fail(has_come.error());
  if (const Outcome<void> handled = handle_input(); !handled) return fail(handled.error());
  return *has_come;
}

Outcome<void> Session::handle_input() {
  for (;;) {
    const Outcome<const amqp_frame_t*> next = wire_.next_frame();
    KOINE_TRY(next);
    if (*next == nullptr) return {};
    const auto& [type, channel, payload] = **next;
    if (channel >= channels_.size())
      return lost("{} used a channel that is not open", wire_.peer());
    // Content on the other channel is a returned publish.
    if (type == AMQP_FRAME_METHOD) {
      KOINE_TRY(handle_method(channel, payload.method));
    } else if (type == AMQP_FRAME_HEADER && channel == Consuming) {
      KOINE_TRY(
          inbox_.add_properties(view_of(payload.properties.raw), payload.properties.body_size));
    } else if (type == AMQP_FRAME_BODY && channel == Consuming) {
      KOINE_TRY(inbox_.add_body(view_of(payload.body_fragment)));
    }
  }
}

Outcome<void> Session::handle_method(amqp_channel_t channel, const amqp_method_t& method) {
  switch (method.id) {
    case AMQP_BASIC_DELIVER_METHOD: inbox_.begin(arguments_of<amqp_basic_deliver_t>(method)); break;
    case AMQP_BASIC_ACK_METHOD: {
      const auto& ack = arguments_of<amqp_basic_ack_t>(method);
      confirm(ack.delivery_tag, ack.multiple != 0);
      break;
    }
    case AMQP_BASIC_NACK_METHOD: {
      const auto& nack = arguments_of<amqp_basic_nack_t>(method);
      confirm(nack.delivery_tag, nack.multiple != 0);
      publish_fault_ = refused("{} did not take a message; its queue may be full", wire_.peer());
      break;
    }
    case AMQP_BASIC_RETURN_METHOD:
      publish_fault_ =
          refused("{} returned a message, because the queue {} is gone", wire_.peer(),
                  in_quotes(view_of(arguments_of<amqp_basic_return_t>(method).routing_key)));
      break;
    case AMQP_BASIC_CANCEL_METHOD:
      if (view_of(arguments_of<amqp_basic_cancel_t>(method).consumer_tag) != inbox_.consumer_tag())
        break;
      warn("{} has ended the subscription, as it does when a queue is deleted", wire_.peer());
      inbox_.end_subscription();
      break;
    case AMQP_CONNECTION_BLOCKED_METHOD:
      blocked_by_ = printable(view_of(arguments_of<amqp_connection_blocked_t>(method).reason));
      warn("{} takes no messages for now: {}", wire_.peer(), *blocked_by_);
      break;
    case AMQP_CONNECTION_UNBLOCKED_METHOD: blocked_by_.reset(); break;
    case AMQP_CHANNEL_CLOSE_METHOD:
      return handle_closure(channel, arguments_of<amqp_channel_close_t>(method));
    default: channels_.at(channel).last_answer = method.id;
  }
  return {};
}

Outcome<void> Session::handle_closure(amqp_channel_t channel, const amqp_channel_close_t& close) {
  wire_.put(channel, AMQP_CHANNEL_CLOSE_OK_METHOD, amqp_channel_close_ok_t{});
  // A queue that was there a moment ago is being deleted, or its node is down.
  const Fault fault{close.reply_code == AMQP_NOT_FOUND ? Fault::Kind::Lost : Fault::Kind::Refused,
                    fmt::format("{} answered: {} {}", wire_.peer(), close.reply_code,
                                printable(view_of(close.reply_text)))};
  channels_.at(channel) = {.closure = Closure{close.reply_code, fault}};
  if (channel == Publishing) {
    if (!std::exchange(unconfirmed_, {}).empty()) publish_fault_ = fault;
    return {};
  }
  inbox_.end_subscription();
  // As at RabbitMQ's consumer timeout. The receipts are void, which only a new transport can say.
  if (inbox_.unsettled_count() + inbox_.unsent_count() > 0) return lost("{}", fault.message);
  return {};
}

void Session::confirm(std::uint64_t tag, bool is_multiple) {
  if (is_multiple)
    unconfirmed_.erase(unconfirmed_.begin(), unconfirmed_.upper_bound(tag));
  else
    unconfirmed_.erase(tag);
}

Fault Session::fail(Fault fault) {
  if (blocked_by_) fault.message += fmt::format("; it takes no messages: {}", *blocked_by_);
  broken_by_ = lost("{}", fault.message);
  return fault;
}

}  // namespace koine::sdk::amqp
