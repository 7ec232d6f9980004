#include "doors/amqp09/consuming.h"

#include <algorithm>

#include "access/arguments.h"
#include "access/unique.h"
#include "wire/amqp09/content.h"

namespace koine::amqp09 {

/// The sink of one consumer, or of one `basic.get`.
class Consuming::Receiver final : public Sink {
 public:
  Receiver(Consuming& owner, std::string tag, bool no_ack)
      : owner_(owner), tag_(std::move(tag)), no_ack_(no_ack) {}

  Receiver(const Receiver&) = delete;
  Receiver& operator=(const Receiver&) = delete;
  ~Receiver() override {
    if (takes_replies) owner_.context_.reply_queue.clear();
  }

  bool is_ready() override {
    return owner_.flowing_ && !owner_.refusal_ && (no_ack_ || owner_.has_window());
  }

  bool deliver(const Delivery& delivery) override {
    if (left_after_get) {
      return owner_.deliver(BasicGetOk{.message_count = *left_after_get}, delivery, no_ack_);
    }
    if (!no_ack_ && !owner_.has_window_for(delivery.message.body.size())) return false;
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
  bool takes_replies = false;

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

bool Consuming::has_window_for(std::size_t body_size) const {
  return channel_prefetch_bytes_ == 0 || ledger_.size() == 0 ||
         ledger_.bytes() + body_size <= channel_prefetch_bytes_;
}

template <typename Method>
bool Consuming::deliver(Method method, const Delivery& delivery, bool no_ack) {
  const RawMessage& message = delivery.message;
  Session& session = context_.session;
  const auto [head, body] = contents_.content_of(delivery, context_.host());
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
  write_content(session.link.out(), context_.number, head, body, session.frame_max);
  if (!no_ack)
    ledger_.add(last_tag_, delivery.lease, std::same_as<Method, BasicGetOk>, message.body.size());
  return true;
}

Verdict Consuming::on(const BasicQos& method) {
  const Profile& profile = context_.profile();
  if (method.prefetch_size != 0 && !profile.honours_prefetch_size) {
    return connection_error(ReplyCode::NotImplemented, "prefetch_size!=0 ({})",
                            method.prefetch_size);
  }
  (method.global || profile.qos_is_per_channel ? channel_prefetch_ : consumer_prefetch_) =
      method.prefetch_count;
  channel_prefetch_bytes_ = method.prefetch_size;
  context_.host().resume_deliveries();
  context_.send(BasicQosOk{});
  return {};
}

Verdict Consuming::on(const ChannelFlow& method) {
  if (!method.active && !context_.profile().honours_flow) {
    return connection_error(ReplyCode::NotImplemented, "active=false");
  }
  flowing_ = method.active;
  context_.host().resume_deliveries();
  context_.send(ChannelFlowOk{flowing_});
  return {};
}

Verdict Consuming::on(const BasicConsume& method) {
  const std::string tag =
      method.consumer_tag.empty() ? unique_name("amq.ctag-") : std::string(method.consumer_tag);
  if (const auto used = consumers_.find(tag);
      used != consumers_.end() && !used->second->cancelled) {
    return connection_error(ReplyCode::NotAllowed, "attempt to reuse consumer tag '{}'", tag);
  }
  auto receiver = std::make_unique<Receiver>(*this, tag, method.no_ack);
  const bool takes_replies = method.queue == direct_reply_name;
  auto subscription =
      takes_replies ? subscribe_to_replies(method, *receiver) : subscribe(method, tag, *receiver);
  KOINE_TRY(subscription);
  receiver->takes_replies = takes_replies;
  receiver->subscription = std::move(*subscription);
  consumers_[tag] = std::move(receiver);
  if (!method.no_wait) context_.send(BasicConsumeOk{tag});
  return {};
}

Result<std::unique_ptr<Subscription>, Refusal> Consuming::subscribe(const BasicConsume& method,
                                                                    const std::string& tag,
                                                                    Sink& sink) {
  const auto queue = context_.resolve_queue(method.queue);
  KOINE_TRY(queue);
  KOINE_TRY(check_type(*queue, method.no_ack));
  HostHandle& host = context_.host();
  const Subject subject = context_.about_queue(*queue);
  const Answer<QueueInfo> info = host.peek_queue(*queue);
  ConsumerSpec spec{.take = {.settle_on_delivery = method.no_ack}, .exclusive = method.exclusive};
  spec.name = tag;
  if (consumer_prefetch_ != 0) spec.credit.messages = consumer_prefetch_;
  if (method.no_local && context_.profile().honours_no_local) spec.not_from = host.client();
  if (info) {
    const auto applied = apply_consumer_arguments(method.arguments.decode(), type_of(*info->spec),
                                                  host.wall_time(), spec);
    if (!applied) {
      return channel_error(ReplyCode::PreconditionFailed, "{}",
                           applied.error().describe(subject.the_queue()));
    }
  }
  auto subscription = host.subscribe(*queue, spec, sink);
  if (!subscription) return to_refusal(subscription.error(), subject);
  return std::move(*subscription);
}

Result<std::unique_ptr<Subscription>, Refusal> Consuming::subscribe_to_replies(
    const BasicConsume& method, Sink& sink) {
  if (!method.no_ack)
    return channel_error(ReplyCode::PreconditionFailed, "reply consumer cannot acknowledge");
  if (!context_.reply_queue.empty())
    return channel_error(ReplyCode::PreconditionFailed, "reply consumer already set");
  std::string name = unique_name(std::string(direct_reply_name) + ".");
  auto subscription = context_.host().subscribe_to_replies(name, sink);
  if (!subscription) return to_refusal(subscription.error(), context_.about_queue(method.queue));
  context_.reply_queue = std::move(name);
  return std::move(*subscription);
}

Verdict Consuming::check_type(std::string_view queue, bool no_ack) const {
  const Answer<QueueInfo> info = context_.host().peek_queue(queue);
  const QueueType type = info ? type_of(*info->spec) : QueueType::Classic;
  if (type == QueueType::Classic || context_.profile().qos_is_per_channel) return {};
  const std::string object = context_.about_queue(queue).the_queue();
  if (channel_prefetch_ != 0) {
    return connection_error(ReplyCode::NotImplemented, "{} does not support global qos", object);
  }
  if (type != QueueType::Stream) return {};
  if (no_ack) {
    return connection_error(ReplyCode::NotImplemented,
                            "automatic acknowledgement not supported by stream {}", object);
  }
  if (consumer_prefetch_ == 0) {
    return channel_error(ReplyCode::PreconditionFailed,
                         "consumer prefetch count is not set for stream {}", object);
  }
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
  const Answer<QueueInfo> info = context_.host().peek_queue(*queue);
  if (!info) return to_refusal(info.error(), context_.about_queue(*queue));
  if (type_of(*info->spec) == QueueType::Stream) {
    return connection_error(ReplyCode::NotImplemented,
                            "basic.get not supported by stream queues {}",
                            context_.about_queue(*queue).the_queue());
  }
  Receiver receiver(*this, "", method.no_ack);
  receiver.left_after_get = wire_count(std::max<std::uint64_t>(info->ready_count, 1) - 1);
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

Verdict Consuming::on(const BasicRecoverSync& method) {
  KOINE_TRY(on(BasicRecoverAsync{method.requeue}));
  context_.send(BasicRecoverSyncOk{});
  return {};
}

Verdict Consuming::on(const BasicRecoverAsync& method) {
  if (!method.requeue && !context_.profile().recovers_in_place) {
    return connection_error(ReplyCode::NotImplemented, "requeue=false");
  }
  ledger_.settle_all(method.requeue ? Settlement::Fail : Settlement::Resend);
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
  if (channel_prefetch_ != 0 || channel_prefetch_bytes_ != 0) context_.host().resume_deliveries();
  return {};
}

void Consuming::undo_settlements(const std::vector<Ledger::Item>& items) {
  if (!context_.profile().rollback_requeues) {
    ledger_.restore(items);
    return;
  }
  for (const Ledger::Item& item : items)
    std::ignore = context_.host().settle(item.lease, Settlement::Fail);
  context_.host().resume_deliveries();
}

Verdict Consuming::on_wake() {
  std::erase_if(consumers_, [](const auto& consumer) { return consumer.second->cancelled; });
  if (refusal_) return *refusal_;
  return {};
}

}  // namespace koine::amqp09
