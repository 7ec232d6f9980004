#include "doors/amqp09/publishing.h"

#include "wire/amqp09/content.h"

namespace koine::amqp09 {
namespace {

/// A connection may have this many of the largest messages arriving at once.
constexpr std::size_t partial_messages_max = 8;
constexpr std::size_t kept_capacity = 256 * kibibyte;

void assign(Buffer& buffer, ByteView bytes) {
  buffer.clear();
  buffer.append(bytes);
}

Refusal unexpected(FrameType expected, FrameType received) {
  const auto name = [](FrameType type) {
    if (type == FrameType::Method) return "method frame";
    return type == FrameType::Header ? "content header" : "content body";
  };
  return connection_error(ReplyCode::UnexpectedFrame, "expected {}, got {} instead", name(expected),
                          name(received));
}

}  // namespace

Verdict Publishing::on(const BasicPublish& method) {
  if (method.immediate && !context_.profile().honours_immediate) {
    return connection_error(ReplyCode::NotImplemented, "immediate=true");
  }
  assign(exchange_, method.exchange);
  assign(routing_key_, method.routing_key);
  mandatory_ = method.mandatory;
  immediate_ = method.immediate;
  expected_ = FrameType::Header;
  return {};
}

Verdict Publishing::on_content(const Frame& frame) {
  if (frame.type != expected_) return unexpected(expected_, frame.type);
  return frame.type == FrameType::Header ? on_header(frame.payload) : on_body(frame.payload);
}

Verdict Publishing::on_header(ByteView payload) {
  const std::optional<ContentHeader> header = parse_content_header(payload);
  if (header && header->class_id != basic_class) {
    return connection_error(ReplyCode::UnexpectedFrame,
                            "expected content header for class 60, got one for class {} instead",
                            header->class_id);
  }
  const std::optional<Properties> properties = parse_properties(header ? header->properties : "");
  if (!properties) {
    return connection_error(ReplyCode::FrameError,
                            "the content header is malformed, or nests deeper than {}",
                            value_depth_max);
  }
  if (const std::size_t limit = context_.session.gate.limits().message_size;
      header->body_size > limit) {
    return channel_error(ReplyCode::PreconditionFailed,
                         "message size {} is larger than configured max size {}", header->body_size,
                         limit);
  }
  if (Verdict read = head_.read(header->properties, *properties, context_); !read) {
    // RabbitMQ looks at the exchange first.
    const Answer<void> open = context_.host().check_publish(exchange_.view());
    if (!open) return to_refusal(open.error(), context_.about_exchange(exchange_.view()));
    return read;
  }
  body_size_ = header->body_size;
  if (body_size_ == 0) return publish({});
  expected_ = FrameType::Body;
  return {};
}

Verdict Publishing::on_body(ByteView payload) {
  if (body_.empty() && payload.size() == body_size_) return publish(payload);
  if (body_.size() + payload.size() > body_size_) {
    return connection_error(ReplyCode::FrameError, "the body is longer than the {} bytes announced",
                            body_size_);
  }
  Session& session = context_.session;
  if (const std::size_t limit = partial_messages_max * session.gate.limits().message_size;
      session.partial_body_size + payload.size() > limit) {
    return connection_error(ReplyCode::ResourceError, "more than {} bytes of unfinished messages",
                            limit);
  }
  body_.append(payload);
  session.partial_body_size += payload.size();
  if (body_.size() < body_size_) return {};
  Verdict verdict = publish(body_.view());
  if (verdict) {
    drop_body();
  } else {
    // If this is a wait, the same frame comes again.
    body_.truncate(body_.size() - payload.size());
    session.partial_body_size -= payload.size();
  }
  return verdict;
}

Verdict Publishing::publish(ByteView body) {
  const RawMessage message{Format::Amqp09, exchange_.view(), routing_key_.view(), head_.bytes(),
                           body};
  PublishOptions options = head_.options();
  options.immediate = immediate_;
  options.pausable = this;
  if (context_.profile().honours_no_local) options.origin = context_.host().client();
  if (transaction_) {
    const Answer<void> added = transaction_->publish(message, options, mandatory_);
    if (!added) return to_refusal(added.error(), context_.about_exchange(message.exchange));
  } else {
    const Answer<PublishReceipt> receipt = context_.host().publish(message, options);
    if (!receipt) return to_refusal(receipt.error(), context_.about_exchange(message.exchange));
    return_if_lost(message, *receipt, mandatory_);
    if (confirming_ && receipt->refused) {
      flush_confirms();
      context_.send(BasicNack{.delivery_tag = ++confirmed_});
    }
    if (confirming_) ++published_;
  }
  expected_ = FrameType::Method;
  return {};
}

Verdict Publishing::commit() {
  bool refused = false;
  const Answer<void> committed =
      transaction_->commit([&](const Transaction::Publish& publish, const PublishReceipt& receipt) {
        return_if_lost(publish.message(), receipt, publish.mandatory);
        refused |= receipt.refused;
      });
  if (!committed) return to_refusal(committed.error(), context_.about_exchange(""));
  if (refused) return channel_error(ReplyCode::PreconditionFailed, "partial tx completion");
  return {};
}

void Publishing::flush_confirms() {
  if (confirmed_ == published_) return;
  context_.send(BasicAck{.delivery_tag = published_, .multiple = published_ - confirmed_ > 1});
  confirmed_ = published_;
}

void Publishing::return_if_lost(const RawMessage& message, const PublishReceipt& receipt,
                                bool mandatory) const {
  const bool is_unrouted = mandatory && !receipt.routed;
  if (!is_unrouted && !receipt.unwanted) return;
  const ReplyCode code = is_unrouted ? ReplyCode::NoRoute : ReplyCode::NoConsumers;
  context_.send(BasicReturn{static_cast<std::uint16_t>(code), name_of(code), message.exchange,
                            message.routing_key});
  write_content(context_.session.link.out(), context_.number, message.head, message.body,
                context_.session.frame_max);
}

void Publishing::drop_body() {
  context_.session.partial_body_size -= body_.size();
  body_.reset(kept_capacity);
}

}  // namespace koine::amqp09
