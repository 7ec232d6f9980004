#include <fmt/core.h>

#include <algorithm>

#include "base/hex.h"
#include "doors/sqs/actions.h"
#include "doors/sqs/batch.h"
#include "doors/sqs/settings.h"
#include "wire/sqs/body_encoding.h"
#include "wire/sqs/characters.h"
#include "wire/sqs/stored_head.h"

namespace koine::sqs {
namespace {

constexpr Millis deduplication_window = std::chrono::minutes(5);
constexpr std::size_t trace_header_size_max = 4 * kibibyte;
constexpr std::size_t head_capacity_kept = 64 * kibibyte;

bool is_trace_header(std::string_view text) {
  return !text.empty() && text.size() <= trace_header_size_max && is_carriable(text);
}

Millis delay_of(const QueueInfo& queue, WallTime now) {
  const Millis usual = std::chrono::seconds(setting::delay.number_in(queue));
  if (queue.delayed_count == 0) return usual;
  const WallTime held_until(Millis(setting::held_until.number_in(queue)));
  // Even past that time, some that are due may not have been let in yet.
  return held_until == WallTime() ? usual : std::max({usual, held_until - now, Millis(1)});
}

/// Sends a request's messages to one queue.
class Sender {
 public:
  Sender(const Call& call, const Target& queue)
      : call_(call),
        queue_(queue.name),
        is_fifo_(queue.is_fifo()),
        delay_(delay_of(queue.info, call.handle.wall_time())),
        size_max_(setting::message_size.number_in(queue.info)),
        deduplicates_by_content_(is_fifo_ &&
                                 setting::content_deduplication.text_in(queue.info) == "true"),
        deduplicates_by_group_(is_fifo_ &&
                               setting::deduplication_scope.text_in(queue.info) != "queue") {}

  OrFault<Sent> send(const Node& entry) {
    const OrFault<std::string_view> body = entry.required("MessageBody");
    KOINE_TRY(body);
    if (!is_carriable(*body)) {
      return Fault{FaultKind::InvalidMessageContents,
                   "Invalid characters found. Valid unicode characters are #x9 | #xA | #xD | #x20 "
                   "to #xD7FF | #xE000 to #xFFFD | #x10000 to #x10FFFF"};
    }
    Sent sent{.body_md5 = md5(*body)};
    StoredHead head{.body_md5 = sent.body_md5,
                    .sent_at = call_.handle.wall_time(),
                    .sender = call_.handle.user()};
    PublishOptions options{.makes_durable = true};
    KOINE_TRY(read_trace_header(entry, head, sent));
    KOINE_TRY(read_attributes(entry, body->size(), head, sent));
    KOINE_TRY(read_delay(entry, options));
    KOINE_TRY(read_ids(entry, *body, head));
    const std::optional<Attribute> mark = find_attribute(head.attributes, encoding_attribute);
    if (!mark) return store(head, *body, options, sent);
    const OrFault<std::string> decoded = decoded_body(*body, *mark);
    KOINE_TRY(decoded);
    return store(head, *decoded, options, sent);
  }

  [[nodiscard]] Handled check_fifo_ids(const Node& entry) const {
    if (!is_fifo_) return {};
    KOINE_TRY(entry.required("MessageGroupId"));
    if (deduplicates_by_content_ || !entry.text_of("MessageDeduplicationId").empty()) return {};
    return Fault{FaultKind::InvalidParameterValue,
                 "The queue should either have ContentBasedDeduplication enabled or "
                 "MessageDeduplicationId provided explicitly"};
  }

 private:
  Handled read_trace_header(const Node& entry, StoredHead& head, Sent& sent) const {
    // A proxy may have added it, so a bad one is no fault of the sender's.
    if (is_trace_header(call_.trace_header)) head.trace_header = call_.trace_header;
    for (const Node& attribute : entry.children_of("MessageSystemAttributes")) {
      head.trace_header = attribute.text_of("StringValue");
      if (attribute.name != "AWSTraceHeader" || attribute.text_of("DataType") != "String" ||
          !is_trace_header(head.trace_header)) {
        return invalid_parameter("MessageSystemAttributes", attribute.name,
                                 "The only one is AWSTraceHeader, a String of up to 4096 bytes.");
      }
      Buffer packed;
      pack(packed, {attribute.name, "String", head.trace_header});
      sent.system_attributes_md5 = md5(packed.view());
    }
    return {};
  }

  Handled read_attributes(const Node& entry, std::size_t body_size, StoredHead& head,
                          Sent& sent) const {
    Buffer& packed = call_.commons.attributes;
    packed.reset(head_capacity_kept);
    const OrFault<std::size_t> size = pack_checked(packed, entry.children_of("MessageAttributes"));
    KOINE_TRY(size);
    if (*size + body_size > size_max_) {
      return Fault{FaultKind::InvalidParameterValue,
                   fmt::format("One or more parameters are invalid. Reason: Message must be "
                               "shorter than {} bytes.",
                               size_max_)};
    }
    head.attributes = packed.view();
    if (!packed.empty()) sent.attributes_md5 = md5(packed.view());
    return {};
  }

  Handled read_delay(const Node& entry, PublishOptions& options) const {
    const auto own = entry.integer("DelaySeconds", 0, delay_seconds_max);
    KOINE_TRY(own);
    if (is_fifo_ && own->value_or(0) != 0) {
      return invalid_parameter(
          "DelaySeconds", entry.text_of("DelaySeconds"),
          "The request include parameter that is not valid for this queue type.");
    }
    options.delay = *own && !is_fifo_ ? std::chrono::seconds(**own) : delay_;
    return {};
  }

  Handled read_ids(const Node& entry, std::string_view body, StoredHead& head) {
    head.group_id = entry.text_of("MessageGroupId");
    head.deduplication_id = entry.text_of("MessageDeduplicationId");
    KOINE_TRY(check_token("MessageGroupId", head.group_id));
    KOINE_TRY(check_token("MessageDeduplicationId", head.deduplication_id));
    if (!is_fifo_) {
      if (head.deduplication_id.empty()) return {};
      return invalid_parameter(
          "MessageDeduplicationId", head.deduplication_id,
          "The request include parameter that is not valid for this queue type.");
    }
    KOINE_TRY(check_fifo_ids(entry));
    if (head.deduplication_id.empty()) {
      head.deduplication_id = content_id_ = to_hex(view_of(sha256(body)));
    }
    return {};
  }

  Identity identity_of(const StoredHead& head) const {
    Identity identity{
        .window = deduplication_window, .tag = head.sequence_number, .is_promised = true};
    const std::string_view scope = deduplicates_by_group_ ? head.group_id : "";
    view_of(sha256(fmt::format("{} {}", scope, head.deduplication_id)))
        .copy(identity.key.data(), identity.key.size());
    return identity;
  }

  /// A repeat is told the first copy's id, which it can work out from that copy's number.
  static Uuid fifo_message_id(const Identity& identity, std::uint64_t sequence_number) {
    return uuid_from(load_big_endian<std::uint64_t>(identity.key.data()), sequence_number);
  }

  OrFault<Sent> store(StoredHead head, ByteView body, PublishOptions options, Sent sent) const {
    Commons& commons = call_.commons;
    head.sequence_number = commons.next_sequence_number(head.sent_at);
    if (is_fifo_) {
      options.ordering_key = head.group_id;
      options.identity = identity_of(head);
    }
    head.id = options.identity ? fifo_message_id(*options.identity, head.sequence_number)
                               : commons.next_uuid();
    commons.head.reset(head_capacity_kept);
    write_stored_head(commons.head, head);
    const Answer<PublishReceipt> receipt =
        call_.handle.send(queue_, {Format::Sqs, {}, queue_, commons.head.view(), body}, options);
    if (!receipt) return to_fault(receipt.error(), call_.handle);
    if (!receipt->violation.empty())
      return Fault{FaultKind::InvalidMessageContents,
                   fmt::format("The queue refuses the message: {}.", receipt->violation)};
    if (receipt->refused) return Fault{FaultKind::OverLimit, "The queue is full."};
    sent.id = head.id;
    if (options.identity) {
      sent.sequence_number = receipt->repeat_of.value_or(head.sequence_number);
      sent.id = fifo_message_id(*options.identity, *sent.sequence_number);
    }
    return sent;
  }

  const Call& call_;
  const std::string_view queue_;
  const bool is_fifo_;
  const Millis delay_;
  const std::size_t size_max_;
  const bool deduplicates_by_content_;
  const bool deduplicates_by_group_;
  std::string content_id_;
};

void add_members_of(Reply& reply, const Sent& sent) {
  reply.add("MessageId", view_of(text_of(sent.id)));
  reply.add_hex("MD5OfMessageBody", view_of(sent.body_md5));
  if (sent.attributes_md5) reply.add_hex("MD5OfMessageAttributes", view_of(*sent.attributes_md5));
  if (sent.system_attributes_md5) {
    reply.add_hex("MD5OfMessageSystemAttributes", view_of(*sent.system_attributes_md5));
  }
  if (sent.sequence_number) reply.add("SequenceNumber", std::to_string(*sent.sequence_number));
}

Handled check_batch_size(std::span<const Node> entries) {
  std::size_t size = 0;
  for (const Node& entry : entries) {
    size += entry.text_of("MessageBody").size();
    for (const Node& attribute : entry.children_of("MessageAttributes")) {
      const std::string_view base64 = attribute.text_of("BinaryValue");
      size += attribute.name.size() + attribute.text_of("DataType").size() +
              attribute.text_of("StringValue").size() +
              (base64.substr(0, base64.find('=')).size() * 3 / 4);
    }
  }
  if (size <= message_size_max) return {};
  return Fault{FaultKind::BatchRequestTooLong,
               fmt::format("Batch requests cannot be longer than {} bytes. You have sent {} bytes.",
                           message_size_max, size)};
}

}  // namespace

Handled send_message(Call& call) {
  const OrFault<Target> queue = destination_of(call);
  KOINE_TRY(queue);
  const OrFault<Sent> sent = Sender(call, *queue).send(call.input);
  KOINE_TRY(sent);
  add_members_of(call.reply, *sent);
  return {};
}

Handled send_message_batch(Call& call) {
  const OrFault<Target> queue = destination_of(call);
  KOINE_TRY(queue);
  const OrFault<std::span<const Node>> entries = entries_of(call, "SendMessageBatch");
  KOINE_TRY(entries);
  KOINE_TRY(check_batch_size(*entries));
  Sender sender(call, *queue);
  // Or a group's later messages would go ahead of one that must be sent again.
  for (const Node& entry : *entries) KOINE_TRY(sender.check_fifo_ids(entry));
  for (const Node& entry : entries->subspan(call.sent.size())) {
    OrFault<Sent> sent = sender.send(entry);
    if (!sent && is_stall(sent.error())) return sent.error();
    // What is no fault of one entry fails them all, while that is still the truth.
    if (!sent && std::ranges::none_of(call.sent, &OrFault<Sent>::operator bool) &&
        sent.error().kind == FaultKind::ServiceUnavailable) {
      return sent.error();
    }
    call.sent.push_back(std::move(sent));
  }
  BatchReply batch(call.reply, "SendMessageBatchResultEntry");
  for (std::size_t index = 0; index < entries->size(); ++index) {
    if (const OrFault<Sent>& sent = call.sent[index]) {
      batch.add_success((*entries)[index], [&] { add_members_of(call.reply, *sent); });
    } else {
      batch.add_failure((*entries)[index], sent.error());
    }
  }
  batch.finish();
  return {};
}

}  // namespace koine::sqs
