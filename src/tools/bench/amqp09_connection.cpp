#include "tools/bench/amqp09_connection.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/version.h"
#include "wire/amqp09/reply_code.h"

namespace koine::bench {
namespace {

using amqp09::Frame;
using amqp09::FrameType;
using amqp09::parse_method;

std::string client_properties() {
  const Table capabilities{{"authentication_failure_close", {true}},
                           {"basic.nack", {true}},
                           {"connection.blocked", {true}},
                           {"consumer_cancel_notify", {true}},
                           {"publisher_confirms", {true}}};
  return amqp09::encode_table({{"product", {std::string("koine bench")}},
                               {"version", {std::string(version())}},
                               {"capabilities", {capabilities}}});
}

std::string describe_broker(const Table& properties) {
  const auto text_of = [&](std::string_view name) {
    const Value* const value = find_field(properties, name);
    return printable((value != nullptr ? to_text(*value) : std::nullopt).value_or("unknown"));
  };
  if (find_field(properties, "koine_version") != nullptr)
    return "Koine " + text_of("koine_version");
  return fmt::format("{} {}", text_of("product"), text_of("version"));
}

/// The failure that a frame announces, if it does.
std::optional<Failure> refusal_in(const Frame& frame) {
  if (frame.type != FrameType::Method) return std::nullopt;
  const auto closed = [](std::string_view what, const auto& close) {
    return Failure{fmt::format("broker error: it closed the {}: {} {}", what, close.reply_code,
                               printable(close.reply_text))};
  };
  if (const auto close = parse_method<amqp09::ConnectionClose>(frame.payload)) {
    return closed("connection", *close);
  }
  if (const auto close = parse_method<amqp09::ChannelClose>(frame.payload)) {
    return closed("channel", *close);
  }
  if (parse_method<amqp09::BasicCancel>(frame.payload)) {
    return Failure{"broker error: it cancelled a consumer; was the queue deleted?"};
  }
  return std::nullopt;
}

}  // namespace

Result<Amqp09Connection> Amqp09Connection::open(const Url& url, Duration timeout) {
  Result<client::Socket> socket = client::Socket::connect({url.host, url.port}, timeout);
  if (!socket) return socket.error();
  Amqp09Connection connection(std::move(*socket), timeout);
  KOINE_TRY(connection.log_in(url));
  KOINE_TRY(connection.call<amqp09::ChannelOpenOk>(amqp09::ChannelOpen{}));
  return connection;
}

Result<void> Amqp09Connection::log_in(const Url& url) {
  output_.append(amqp09::protocol_header);
  const auto start = await<amqp09::ConnectionStart>();
  if (!start) return start.error();
  broker_ = describe_broker(start->server_properties.decode());

  const std::string properties = client_properties();
  const std::string response = '\0' + url.user + '\0' + url.password;
  const auto tune = call<amqp09::ConnectionTune>(
      amqp09::ConnectionStartOk{{properties}, "PLAIN", {response}, "en_US"}, 0);
  if (!tune) return tune.error();
  if (tune->frame_max != 0) {
    frame_size_max_ = std::clamp(tune->frame_max, amqp09::frame_size_min, frame_size_max_);
  }
  // Without heartbeats idle connections cost the run nothing; the timeout finds a dead broker.
  send(amqp09::ConnectionTuneOk{.channel_max = channel, .frame_max = frame_size_max_}, 0);
  KOINE_TRY(
      call<amqp09::ConnectionOpenOk>(amqp09::ConnectionOpen{.virtual_host = url.virtual_host}, 0));
  return {};
}

Result<void> Amqp09Connection::close() {
  constexpr auto success = static_cast<std::uint16_t>(amqp09::ReplyCode::Success);
  KOINE_TRY(call<amqp09::ChannelCloseOk>(amqp09::ChannelClose{.reply_code = success}));
  KOINE_TRY(call<amqp09::ConnectionCloseOk>(amqp09::ConnectionClose{.reply_code = success}, 0));
  return {};
}

Result<void> Amqp09Connection::flush() {
  const Result<void> sent = Link::flush();
  if (!sent) return last_words(sent.error());
  return {};
}

Result<void> Amqp09Connection::on_unrequested(const Frame& frame) {
  if (frame.type == FrameType::Heartbeat) return {};
  if (frame.type != FrameType::Method) return unexpected(frame);
  if (const auto blocked = parse_method<amqp09::ConnectionBlocked>(frame.payload)) {
    blocked_ = printable(blocked->reason);
    return {};
  }
  if (parse_method<amqp09::ConnectionUnblocked>(frame.payload)) {
    blocked_.reset();
    return {};
  }
  return refusal_in(frame).value_or(unexpected(frame));
}

Failure Amqp09Connection::unexpected(const Frame& frame) {
  if (frame.type != FrameType::Method) return {"protocol error: unexpected content frame"};
  const amqp09::MethodId id = amqp09::peek_method_id(frame.payload);
  if (id == amqp09::BasicDeliver::id) {
    return {"stray message: a delivery that this run did not expect"};
  }
  return {
      fmt::format("protocol error: unexpected or malformed method {}.{}", id >> 16, id & 0xffff)};
}

Result<Frame> Amqp09Connection::await_method(amqp09::MethodId id) {
  const Instant deadline = answer_due();
  while (true) {
    Result<Frame> frame = await_frame(deadline);
    if (!frame) return frame;
    if (frame->type == FrameType::Method && amqp09::peek_method_id(frame->payload) == id) {
      return frame;
    }
    KOINE_TRY(on_unrequested(*frame));
  }
}

Result<Frame> Amqp09Connection::await_frame(Instant deadline) {
  while (true) {
    const auto parsed = amqp09::parse_frame(input_.view(), frame_size_max_);
    if (std::holds_alternative<amqp09::Malformed>(parsed)) return malformed_input();
    if (const auto* const frame = std::get_if<Frame>(&parsed)) {
      input_.consume(frame->size());
      return *frame;
    }
    KOINE_TRY(await_input(deadline));
  }
}

/// A write can fail before the broker's reason for hanging up has been read.
Failure Amqp09Connection::last_words(Failure otherwise) {
  if (!receive()) return otherwise;
  const Result<void> heard = take_frames([](const Frame& frame) -> Result<void> {
    if (std::optional<Failure> refusal = refusal_in(frame)) return *refusal;
    return {};
  });
  if (heard) return otherwise;
  return heard.error();
}

Failure Amqp09Connection::malformed_input() {
  return {"protocol error: the peer sent bytes that are not an AMQP 0-9-1 frame"};
}

}  // namespace koine::bench
