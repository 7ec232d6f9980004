#include "doors/sqs/actions.h"
#include "doors/sqs/batch.h"
#include "doors/sqs/receipt.h"
#include "doors/sqs/settings.h"

namespace koine::sqs {
namespace {

using SettleEntry = Handled (*)(const Call& call, std::string_view queue, const Node& entry);

OrFault<Receipt> receipt_in(const Call& call, std::string_view queue, const Node& entry) {
  const OrFault<std::string_view> handle = entry.required("ReceiptHandle");
  KOINE_TRY(handle);
  const std::optional<Receipt> receipt = parse_receipt(*handle);
  if (receipt && call.handle.lane_belongs_to(queue, receipt->lease)) return *receipt;
  return Fault{FaultKind::ReceiptHandleIsInvalid, "The input receipt handle is invalid."};
}

Handled delete_entry(const Call& call, std::string_view queue, const Node& entry) {
  const OrFault<Receipt> receipt = receipt_in(call, queue, entry);
  KOINE_TRY(receipt);
  const Answer<void> settled = call.handle.settle(receipt->lease, Settlement::Accept);
  // In SQS a handle that is used twice, or is no longer the latest, succeeds.
  return !settled && settled.error() == Error::StaleLease ? Handled() : handled(call, settled);
}

Handled change_entry(const Call& call, std::string_view queue, const Node& entry) {
  const auto asked = entry.integer("VisibilityTimeout", 0, visibility_seconds_max);
  KOINE_TRY(asked);
  if (!*asked) return missing_parameter("VisibilityTimeout");
  const std::chrono::seconds timeout(**asked);
  const OrFault<Receipt> receipt = receipt_in(call, queue, entry);
  KOINE_TRY(receipt);
  if (timeout.count() == 0) {
    return handled(call, call.handle.settle(receipt->lease, Settlement::Fail));
  }
  const std::chrono::seconds time_left(visibility_seconds_max + 1 - timeout.count());
  if (receipt->received_at <= call.handle.wall_time() - time_left) {
    return invalid_parameter(
        "VisibilityTimeout", entry.text_of("VisibilityTimeout"),
        "Total VisibilityTimeout for the message is beyond the limit [43200 seconds]");
  }
  return handled(call, call.handle.renew(receipt->lease, timeout));
}

OrFault<Target> readable_target(const Call& call) {
  OrFault<Target> queue = target_of(call);
  KOINE_TRY(queue);
  KOINE_TRY(handled(call, call.handle.check_read(queue->name)));
  return queue;
}

Handled settle_one(const Call& call, SettleEntry settle) {
  const OrFault<Target> queue = readable_target(call);
  KOINE_TRY(queue);
  KOINE_TRY(settle(call, queue->name, call.input));
  call.handle.hold_for_settlements();
  return {};
}

Handled settle_batch(const Call& call, SettleEntry settle, std::string_view action,
                     std::string_view item_name) {
  const OrFault<Target> queue = readable_target(call);
  KOINE_TRY(queue);
  const OrFault<std::span<const Node>> entries = entries_of(call, action);
  KOINE_TRY(entries);
  BatchReply batch(call.reply, item_name);
  for (const Node& entry : *entries) {
    if (const Handled settled = settle(call, queue->name, entry)) {
      batch.add_success(entry, nullptr);
    } else {
      batch.add_failure(entry, settled.error());
    }
  }
  batch.finish();
  call.handle.hold_for_settlements();
  return {};
}

}  // namespace

Handled delete_message(Call& call) { return settle_one(call, delete_entry); }

Handled delete_message_batch(Call& call) {
  return settle_batch(call, delete_entry, "DeleteMessageBatch", "DeleteMessageBatchResultEntry");
}

Handled change_message_visibility(Call& call) { return settle_one(call, change_entry); }

Handled change_message_visibility_batch(Call& call) {
  return settle_batch(call, change_entry, "ChangeMessageVisibilityBatch",
                      "ChangeMessageVisibilityBatchResultEntry");
}

}  // namespace koine::sqs
