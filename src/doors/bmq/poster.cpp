#include "doors/bmq/poster.h"

#include "base/log/log.h"
#include "wire/bmq/message_codec.h"

namespace koine::bmq {
namespace {

/// A little input can inflate to a great deal, and other clients must have their turn.
constexpr std::size_t inflated_size_per_turn = 4 * mebibyte;

}  // namespace

bool Poster::post(const DataMessage& put, const Target* target) {
  if (target == nullptr) {
    refuse(put, AckStatus::Unknown, "its queue is not open for writing");
    return true;
  }
  if (decompressor_.total_size() - inflated_before_turn_ >= inflated_size_per_turn) {
    session_.link.wake();
    return false;
  }
  const Result<Content, ContentError> content = unpack(put, decompressor_, payload_size_max_);
  if (!content) {
    if (content.error() == ContentError::TooLarge) {
      refuse_as_too_large(put);
    } else {
      refuse(put, AckStatus::Unknown, "its properties or its compression cannot be read");
    }
    return true;
  }
  const bool makes_guids = session_.outlet.dialect().makes_guids;
  const bool has_guid = makes_guids && put.guid != Guid{};
  const Guid guid = has_guid ? put.guid : session_.commons.next_guid(session_.handle->wall_time());
  const Handled<PublishReceipt> receipt = publish(*target, *content, guid, has_guid);
  if (!receipt) {
    if (receipt.error().is_stall) return false;
    refuse(put, AckStatus::Unknown, receipt.error().message);
  } else if (!receipt->violation.empty()) {
    refuse(put, AckStatus::Unknown, receipt->violation);
  } else if (receipt->refused) {
    refuse(put, receipt->is_over_bytes ? AckStatus::LimitBytes : AckStatus::LimitMessages,
           "its queue or its domain is full");
  } else if (makes_guids ? put.wants_ack : put.correlation_id() != 0) {
    session_.outlet.add_ack(
        {AckStatus::Success, makes_guids ? 0 : put.correlation_id(), guid, put.queue_id});
  }
  return true;
}

Handled<PublishReceipt> Poster::publish(const Target& target, const Content& content,
                                        const Guid& guid, bool is_clients_guid) {
  head_.clear();
  write_stored_head(head_, {guid, content.properties});
  const RawMessage message{Format::Bmq, "", target.name, head_.view(), content.payload};
  PublishOptions options;
  if (target.domain->mode != Mode::Broadcast) {
    options.makes_durable = true;
    if (is_clients_guid) options.identity = Identity{guid, target.domain->deduplication_time};
  }
  HostHandle& handle = *session_.handle;
  Answer<PublishReceipt> receipt = handle.publish(message, options);
  if (receipt && !receipt->routed) {
    // Another door has deleted the queue since it was opened.
    KOINE_TRY(target.prepare(handle));
    receipt = handle.publish(message, options);
  }
  if (!receipt) return to_refusal(receipt.error(), target.name);
  return *receipt;
}

void Poster::refuse_as_too_large(const DataHeader& put) {
  refuse(put, AckStatus::LimitBytes, "it is too large");
}

void Poster::refuse(const DataHeader& put, AckStatus status, std::string_view reason) {
  // An ACK has no room for the reason.
  if (!std::exchange(has_logged_a_refusal_, true)) {
    log::info("{} posted a message that was refused: {}; later refusals are not logged",
              session_.link.peer(), reason);
  }
  session_.outlet.add_ack(session_.outlet.dialect().makes_guids
                              ? Ack{status, 0, put.guid, put.queue_id}
                              : Ack{status, put.correlation_id(), {}, put.queue_id});
}

void Poster::end_turn() {
  inflated_before_turn_ = decompressor_.total_size();
  decompressor_.trim();
  head_.reset(64 * kibibyte);
}

}  // namespace koine::bmq
