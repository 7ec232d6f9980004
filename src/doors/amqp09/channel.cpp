#include "doors/amqp09/channel.h"

#include "doors/amqp09/exchange_methods.h"
#include "doors/amqp09/query_methods.h"
#include "doors/amqp09/queue_methods.h"

namespace koine::amqp09 {
namespace {

/// Gives `payload` to `handle` if it is one of `Methods`.
template <typename... Methods, typename Handle>
std::optional<Verdict> with_any(ByteView payload, Handle handle) {
  const MethodId id = peek_method_id(payload);
  std::optional<Verdict> verdict;
  ((id == Methods::id ? void(verdict = with_method<Methods>(payload, handle)) : void()), ...);
  return verdict;
}

Refusal not_transactional() {
  return channel_error(ReplyCode::PreconditionFailed, "channel is not transactional");
}

}  // namespace

Verdict Channel::on_frame(const Frame& frame) {
  if (frame.type != FrameType::Method || publishing_.expects_content()) {
    return publishing_.on_content(frame);
  }
  switch (peek_method_id(frame.payload)) {
    case BasicPublish::id:
      return with_method<BasicPublish>(
          frame.payload, [this](const auto& method) { return publishing_.on(method); });
    case BasicAck::id:
      return with_method<BasicAck>(frame.payload,
                                   [this](const auto& method) { return consuming_.on(method); });
    default: flush_confirms(); return on_method(frame.payload);
  }
}

Verdict Channel::on_method(ByteView payload) {
  if (const auto verdict =
          with_any<BasicQos, BasicConsume, BasicCancel, BasicGet, BasicReject, BasicNack,
                   BasicRecover, BasicRecoverAsync, BasicRecoverSync, ChannelFlow>(
              payload, [this](const auto& method) { return consuming_.on(method); })) {
    return *verdict;
  }
  if (const auto verdict = with_any<QueueDeclare, QueueBind, QueueUnbind, QueuePurge, QueueDelete,
                                    ExchangeDeclare, ExchangeDelete, ExchangeBind, ExchangeUnbind,
                                    ExchangeQuery, ExchangeBound, BindingQuery>(
          payload, [this](const auto& method) { return handle(context_, method); })) {
    return *verdict;
  }
  if (const auto verdict = with_any<AccessRequest, ConfirmSelect, TxSelect, TxCommit, TxRollback>(
          payload, [this](const auto& method) { return on(method); })) {
    return *verdict;
  }
  const MethodId id = peek_method_id(payload);
  if (id == ChannelFlowOk::id || id == BasicCancelOk::id) return {};
  if (id == ChannelOpen::id) {
    return connection_error(ReplyCode::ChannelError, "second 'channel.open' seen");
  }
  if (id == 0) return connection_error(ReplyCode::FrameError, "a method frame has no method");
  return connection_error(ReplyCode::CommandInvalid, "unimplemented method {}.{}", id >> 16,
                          id & 0xffff);
}

Verdict Channel::on(const AccessRequest& /*method*/) {
  context_.send(AccessRequestOk{.ticket = 1});
  return {};
}

Verdict Channel::on(const ConfirmSelect& method) {
  if (transaction_) {
    return channel_error(ReplyCode::PreconditionFailed, "cannot switch from tx to confirm mode");
  }
  publishing_.start_confirming();
  if (!method.no_wait) context_.send(ConfirmSelectOk{});
  return {};
}

Verdict Channel::on(const TxSelect& /*method*/) {
  if (publishing_.is_confirming()) {
    return channel_error(ReplyCode::PreconditionFailed, "cannot switch from confirm to tx mode");
  }
  if (!transaction_) transaction_.emplace(context_.host());
  context_.send(TxSelectOk{});
  return {};
}

Verdict Channel::on(const TxCommit& /*method*/) {
  if (!transaction_) return not_transactional();
  KOINE_TRY(publishing_.commit());
  context_.host().resume_deliveries();
  context_.send(TxCommitOk{});
  return {};
}

Verdict Channel::on(const TxRollback& /*method*/) {
  if (!transaction_) return not_transactional();
  consuming_.undo_settlements(transaction_->roll_back());
  context_.send(TxRollbackOk{});
  return {};
}

}  // namespace koine::amqp09
