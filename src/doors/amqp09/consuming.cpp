#include "doors/amqp09/consuming.h"

#include <algorithm>

#include "wire/amqp09/content.h"
#include "wire/amqp09/message_codec.h"

namespace koine::amqp09 {

/// The sink of one consumer, or of one `basic.get`.
class Consuming::Receiver final : public Sink {
 public:
  Receiver(Consuming& owner, std::string tag, bool no_ack)
      : owner_(owner), tag_(std::move(tag)), no_ack_(no_ack) {}

  bool is_ready() override { return !owner_.refusal_ && (no_ack_ || owner_.has_window()); }

  bool deliver(const Delivery& delivery) override {
    if (left_after_get) {
      return owner_.deliver(BasicGetOk{.message_count = *left_after_get}, delivery, no_ack_);
    }
    return owner_.deliver(BasicDeliver{.consumer_tag = tag_}, delivery, no_ack_);
  }

  void on_cancelled() override {
    cancelled = true;
    const ChannelContext& context = owner_.context_;
    if (context.session.hears_cancel) context.send(BasicCancel{tag_, true});
    context.session.link.wake();
  }

  std::unique_ptr<Subscription> subscription;
  std::optional<std::uint32_t> left_after_get;
  bool cancelled = false;

 private:
  Consuming& owner_;
  std::string tag_;
  bool no_ack_;
};

Consuming::Consuming(ChannelContext& context, std::optional<Transaction>& transaction)
    : context_(context), transaction_(transaction), ledger_(context.host()) {}

Consuming::~Consuming() = default;

bool Consuming::has_window() const {
  if (channel_prefetch_ == 0) return true;
  const std::size_t uncommitted = transaction_ ? transaction_->prefetched_count() : 0;
  return ledger_.prefetched_count() + uncommitted < channel_prefetch_;
}

template <typename Method>
bool Consuming::deliver(Method method, const Delivery& delivery, bool no_ack) {
  const RawMessage& message = delivery.message;
  Session& session = context_.session;
  ByteView head = message.head;
  if (message.format != Format::Amqp09) {
    converted_head_.clear();
    write_head(converted_head_, context_.host().decode(message));
    head = converted_head_.view();
  }
  if (header_frame_size(head) > session.frame_max) {
    refusal_ = channel_error(ReplyCode::PreconditionFailed,
                             "the next message has a header frame of {} bytes and frame_max is {}; "
                             "it stays queued for a connection with a larger frame_max",
                             header_frame_size(head), session.frame_max);
    session.link.wake();
    return false;
  }
  method.delivery_tag = ++last_tag_;
  method.redelivered = delivery.redelivered;
  method.exchange = message.exchange;
  method.routing_key = message.routing_key;
  context_.send(method);
  write_content(session.link.out(), context_.number, head, message.body, session.frame_max);
  if (!no_ack) ledger_.add(last_tag_, delivery.lease, std::same_as<Method, BasicGetOk>);
  return true;
}

Verdict Consuming::on(const BasicQos& method) {
  if (method.prefetch_size != 0) {
    return connection_error(ReplyCode::NotImplemented, "prefetch_size!=0 ({})",
                            method.prefetch_size);
  }
  (method.global ? channel_prefetch_ : consumer_prefetch_) = method.prefetch_count;
  context_.host().resume_deliveries();
  context_.send(BasicQosOk{});
  return {};
}

Verdict Consuming::on(const BasicConsume& method) {
  const auto queue = context_.resolve_queue(method.queue);
  KOINE_TRY(queue);
  const std::string tag =
      method.consumer_tag.empty() ? unique_name("amq.ctag-") : std::string(method.consumer_tag);
  if (const auto used = consumers_.find(tag);
      used != consumers_.end() && !used->second->cancelled) {
    return connection_error(ReplyCode::NotAllowed, "attempt to reuse consumer tag '{}'", tag);
  }
  ConsumerSpec spec{.take = {.settle_on_delivery = method.no_ack}, .exclusive = method.exclusive};
  if (consumer_prefetch_ != 0) spec.credit.messages = consumer_prefetch_;
  const Table arguments = method.arguments.decode();
  if (const Value* priority = find_field(arguments, "x-priority")) {
    const std::optional<std::int64_t> number = priority->as_integer();
    if (!number) {
      return channel_error(ReplyCode::PreconditionFailed,
                           "invalid arg 'x-priority' for {}: \"expected integer, got {}\"",
                           context_.about_queue(*queue).the_queue(), type_name(*priority));
    }
    spec.priority =
        static_cast<std::int32_t>(std::clamp<std::int64_t>(*number, INT32_MIN, INT32_MAX));
  }
  auto receiver = std::make_unique<Receiver>(*this, tag, method.no_ack);
  auto subscription = context_.host().subscribe(*queue, spec, *receiver);
  if (!subscription) return to_refusal(subscription.error(), context_.about_queue(*queue));
  receiver->subscription = std::move(*subscription);
  consumers_[tag] = std::move(receiver);
  if (!method.no_wait) context_.send(BasicConsumeOk{tag});
  return {};
}

Verdict Consuming::on(const BasicCancel& method) {
  if (const auto found = consumers_.find(method.consumer_tag); found != consumers_.end()) {
    consumers_.erase(found);
  }
  if (!method.no_wait) context_.send(BasicCancelOk{method.consumer_tag});
  return {};
}

Verdict Consuming::on(const BasicGet& method) {
  const auto queue = context_.resolve_queue(method.queue);
  KOINE_TRY(queue);
  const Answer<std::uint64_t> ready = context_.host().ready_count(*queue);
  if (!ready) return to_refusal(ready.error(), context_.about_queue(*queue));
  Receiver receiver(*this, "", method.no_ack);
  receiver.left_after_get = wire_count(std::max<std::uint64_t>(*ready, 1) - 1);
  const Answer<bool> found =
      context_.host().pull(*queue, {.settle_on_delivery = method.no_ack}, receiver);
  if (!found) return to_refusal(found.error(), context_.about_queue(*queue));
  if (refusal_) return *refusal_;
  if (!*found) context_.send(BasicGetEmpty{});
  return {};
}

Verdict Consuming::on(const BasicAck& method) {
  return settle(method.delivery_tag, method.multiple, Settlement::Accept);
}

Verdict Consuming::on(const BasicReject& method) {
  return on(BasicNack{method.delivery_tag, false, method.requeue});
}

Verdict Consuming::on(const BasicNack& method) {
  return settle(method.delivery_tag, method.multiple,
                method.requeue ? Settlement::Fail : Settlement::Reject);
}

Verdict Consuming::on(const BasicRecover& method) {
  KOINE_TRY(on(BasicRecoverAsync{method.requeue}));
  context_.send(BasicRecoverOk{});
  return {};
}

Verdict Consuming::on(const BasicRecoverAsync& method) {
  if (!method.requeue) return connection_error(ReplyCode::NotImplemented, "requeue=false");
  ledger_.settle_all(Settlement::Fail);
  context_.host().resume_deliveries();
  return {};
}

Verdict Consuming::settle(std::uint64_t tag, bool multiple, Settlement settlement) {
  const bool everything = tag == 0 && multiple;
  bool known = true;
  if (transaction_) {
    std::vector<Ledger::Item> items;
    if (everything) ledger_.take_all(items);
    if (!everything) known = ledger_.take(tag, multiple, items);
    transaction_->settle(items, settlement);
  } else if (everything) {
    ledger_.settle_all(settlement);
  } else {
    known = ledger_.settle(tag, multiple, settlement);
  }
  if (!known) return channel_error(ReplyCode::PreconditionFailed, "unknown delivery tag {}", tag);
  if (channel_prefetch_ != 0) context_.host().resume_deliveries();
  return {};
}

void Consuming::undo_settlements(const std::vector<Ledger::Item>& items) { ledger_.restore(items); }

Verdict Consuming::on_wake() {
  std::erase_if(consumers_, [](const auto& consumer) { return consumer.second->cancelled; });
  if (refusal_) return *refusal_;
  return {};
}

}  // namespace koine::amqp09
