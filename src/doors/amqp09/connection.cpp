#include "doors/amqp09/connection.h"

#include "base/log/log.h"

namespace koine::amqp09 {
namespace {

/// Any request but a publish or a settlement may be costly or have a long answer, so a connection
/// gives way to the others after this many.
constexpr std::size_t requests_per_turn = 256;

Refusal refusal_of(const Malformed& malformed, std::uint32_t frame_max) {
  switch (malformed.kind) {
    case Malformed::Kind::UnknownType:
      return connection_error(ReplyCode::FrameError, "unknown frame type {}", malformed.type);
    case Malformed::Kind::TooLarge:
      return connection_error(ReplyCode::FrameError, "type {}: {{frame_too_large,{},{}}}",
                              malformed.type, malformed.payload_size, frame_max - frame_overhead);
    case Malformed::Kind::BadEnd:
      return connection_error(ReplyCode::FrameError, "type {}: invalid frame end marker",
                              malformed.type);
  }
  KOINE_UNREACHABLE();
}

template <typename Close>
void write_close(const Session& session, std::uint16_t channel, const Refusal& refusal,
                 MethodId cause) {
  session.send_renamed(channel,
                       Close{static_cast<std::uint16_t>(refusal.code), reply_text(refusal), cause});
}

MethodId method_of(const Frame& frame) {
  return frame.type == FrameType::Method ? peek_method_id(frame.payload) : 0;
}

bool is_request(const Frame& frame) {
  const MethodId id = method_of(frame);
  return id != 0 && id != BasicPublish::id && id != BasicAck::id;
}

}  // namespace

Door::Progress Connection::receive(ByteView input) {
  Progress progress;
  std::size_t requests = 0;
  const std::size_t unsent_size_max = session_.link.unsent_size() + Link::congestion_size;
  if (stage_ == Stage::Header) progress.consumed = read_protocol_header(input);
  while (stage_ == Stage::Running || stage_ == Stage::Closing) {
    const ByteView rest = input.substr(progress.consumed);
    // Only a body can be split, so clients send other frames whole whatever was agreed.
    const bool is_body = rest.starts_with(static_cast<char>(FrameType::Body));
    auto parsed = parse_frame(rest, is_body ? session_.frame_max : frame_size_max);
    auto* frame = std::get_if<Frame>(&parsed);
    if (const auto* malformed = std::get_if<Malformed>(&parsed)) {
      // Nothing after it can be read, not even a close-ok.
      if (stage_ == Stage::Running) close(refusal_of(*malformed, session_.frame_max), 0);
      finish();
    }
    if (frame == nullptr) break;
    if (is_request(*frame) &&
        (++requests > requests_per_turn || session_.link.unsent_size() > unsent_size_max)) {
      progress.stalled = true;
      session_.link.wake();
      break;
    }
    const std::size_t size = frame->size();
    translate(*frame);
    const Verdict verdict = on_frame(*frame);
    progress.stalled = !verdict && !act_on(verdict.error(), *frame);
    if (progress.stalled) break;
    progress.consumed += size;
    if (blocked_) set_blocked(false, {});
  }
  if (current_ != nullptr) current_->flush_confirms();
  return progress;
}

std::size_t Connection::read_protocol_header(ByteView input) {
  const ByteView header = input.substr(0, protocol_header.size());
  if (const Profile* profile = profile_for_header(header)) {
    session_.profile = profile;
    stage_ = Stage::Running;
    handshake_.start();
    return header.size();
  }
  if (header.size() == protocol_header.size() ||
      !protocol_header.starts_with(header.substr(0, 4))) {
    log::warning("{} does not speak AMQP 0-8, 0-9 or 0-9-1", session_.link.peer());
    session_.link.out().append(protocol_header);
    finish();
  }
  return 0;
}

void Connection::translate(Frame& frame) {
  if (frame.type == FrameType::Method && session_.profile != &default_profile()) {
    frame.payload = session_.profile->dialect.translate(frame.payload, translated_);
  }
}

Verdict Connection::on_frame(const Frame& frame) {
  if (stage_ == Stage::Closing) {
    const MethodId id = frame.channel == 0 ? method_of(frame) : 0;
    if (id == ConnectionClose::id) session_.send_renamed(0, ConnectionCloseOk{});
    if (id == ConnectionClose::id || id == ConnectionCloseOk::id) finish();
    return {};
  }
  if (frame.type == FrameType::Heartbeat) {
    if (frame.channel == 0 && frame.payload.empty()) return {};
    return connection_error(ReplyCode::FrameError, "a heartbeat must be empty and on channel 0");
  }
  if (frame.channel != 0) return on_channel_frame(frame);
  if (frame.type == FrameType::Method) return on_connection_method(frame.payload);
  return connection_error(ReplyCode::UnexpectedFrame, "content frame on channel 0");
}

Verdict Connection::on_connection_method(ByteView payload) {
  const MethodId id = peek_method_id(payload);
  if (id == ConnectionClose::id) {
    end_all_channels();
    session_.send_renamed(0, ConnectionCloseOk{});
    // The client closes the socket. Go's reports an error if the end comes with the answer.
    stage_ = Stage::Closing;
    session_.link.close_soon();
    return {};
  }
  if (!session_.host) return handshake_.on_method(payload);
  // Some clients report their own state with these; there is nothing to do about it.
  if (id == ConnectionBlocked::id || id == ConnectionUnblocked::id) return {};
  if (id == ConnectionUpdateSecret::id) {
    // It renews a token that expires. A password login does not, so RabbitMQ too only answers.
    return with_method<ConnectionUpdateSecret>(payload, [this](const ConnectionUpdateSecret&) {
      write_method(session_.link.out(), 0, ConnectionUpdateSecretOk{});
      return Verdict{};
    });
  }
  return connection_error(ReplyCode::ChannelError, "unexpected method in connection state running");
}

Verdict Connection::on_channel_frame(const Frame& frame) {
  if (current_ == nullptr || current_->number() != frame.channel) select(frame.channel);
  if (current_ == nullptr) return on_frame_without_channel(frame);
  if (method_of(frame) != ChannelClose::id) return current_->on_frame(frame);
  end_channel(frame.channel);
  channels_.erase(frame.channel);
  write_method(session_.link.out(), frame.channel, ChannelCloseOk{});
  return {};
}

Verdict Connection::on_frame_without_channel(const Frame& frame) {
  if (!session_.host) {
    return connection_error(ReplyCode::ChannelError, "channel {} used before connection.open",
                            frame.channel);
  }
  const MethodId id = method_of(frame);
  // A close-ok may also answer a close that crossed the client's own.
  if (id == ChannelCloseOk::id) {
    channels_.erase(frame.channel);
    return {};
  }
  if (channels_.contains(frame.channel) &&
      !(id == ChannelOpen::id && session_.profile->close_ok_is_optional)) {
    if (id == ChannelClose::id) write_method(session_.link.out(), frame.channel, ChannelCloseOk{});
    return {};
  }
  if (id != ChannelOpen::id) {
    return connection_error(ReplyCode::ChannelError, "expected 'channel.open'");
  }
  return open_channel(frame);
}

Verdict Connection::open_channel(const Frame& frame) {
  if (frame.channel > session_.channel_max) {
    return connection_error(ReplyCode::NotAllowed,
                            "channel {} is above the negotiated channel_max ({})", frame.channel,
                            session_.channel_max);
  }
  return with_method<ChannelOpen>(frame.payload, [&](const ChannelOpen&) {
    channels_[frame.channel] = std::make_unique<Channel>(session_, frame.channel);
    if (session_.profile->dialect.open_ok_has_channel_id) {
      write_method(session_.link.out(), frame.channel, ChannelOpenOk{});
    } else {
      write_method(session_.link.out(), frame.channel, BareChannelOpenOk{});
    }
    return Verdict{};
  });
}

bool Connection::act_on(const Refusal& refusal, const Frame& frame) {
  const bool is_content = frame.type == FrameType::Header || frame.type == FrameType::Body;
  const bool blames_publish = is_content && refusal.code != ReplyCode::UnexpectedFrame &&
                              refusal.code != ReplyCode::ChannelError;
  const MethodId cause = blames_publish ? BasicPublish::id : method_of(frame);
  switch (refusal.scope) {
    case Refusal::Scope::Channel: close_channel(frame.channel, refusal, cause); return true;
    case Refusal::Scope::Connection: close(refusal, cause); return true;
    case Refusal::Scope::Socket: finish(); return true;
    case Refusal::Scope::Wait: return false;
    case Refusal::Scope::Block: set_blocked(true, refusal.text); return false;
  }
  KOINE_UNREACHABLE();
}

void Connection::set_blocked(bool blocked, std::string_view reason) {
  if (std::exchange(blocked_, blocked) == blocked || !session_.hears_blocked) return;
  if (stage_ != Stage::Running) return;
  Buffer frame;
  if (blocked) {
    write_method(frame, 0, ConnectionBlocked{reason});
  } else {
    write_method(frame, 0, ConnectionUnblocked{});
  }
  session_.link.send_ahead(frame.view());
}

void Connection::on_wake() {
  for (auto& [number, channel] : channels_) {
    if (!channel) continue;
    if (const Verdict verdict = channel->on_wake(); !verdict) {
      close_channel(number, verdict.error(), 0);
    }
  }
}

void Connection::on_shutdown() {
  if (stage_ != Stage::Running) return;
  end_all_channels();
  write_close<ConnectionClose>(
      session_, 0,
      connection_error(ReplyCode::ConnectionForced,
                       "broker forced connection closure with reason 'shutdown'"),
      0);
}

void Connection::select(std::uint16_t number) {
  if (current_ != nullptr) current_->flush_confirms();
  const auto found = channels_.find(number);
  current_ = found == channels_.end() ? nullptr : found->second.get();
}

void Connection::end_channel(std::uint16_t number) {
  select(0);
  channels_.at(number).reset();
  // A client that has closed cleanly must not see again what it acknowledged.
  session_.host->hold_for_settlements();
}

void Connection::end_all_channels() {
  select(0);
  channels_.clear();
  if (session_.host) session_.host->hold_for_settlements();
  session_.host.reset();
}

void Connection::close_channel(std::uint16_t number, const Refusal& refusal, MethodId cause) {
  log::debug("closing channel {} of {}: {}", number, session_.link.peer(), reply_text(refusal));
  end_channel(number);
  write_close<ChannelClose>(session_, number, refusal, cause);
}

void Connection::close(const Refusal& refusal, MethodId cause) {
  session_.link.log_end(reply_text(refusal), log::Level::Warning);
  end_all_channels();
  write_close<ConnectionClose>(session_, 0, refusal, cause);
  stage_ = Stage::Closing;
  session_.link.close_soon();
}

void Connection::finish() {
  stage_ = Stage::Closed;
  session_.link.close();
}

}  // namespace koine::amqp09
