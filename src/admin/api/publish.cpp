#include <algorithm>

#include "access/unique.h"
#include "admin/api/routes.h"
#include "admin/calls/json.h"
#include "admin/calls/json_object.h"
#include "admin/calls/posted_head.h"
#include "base/base64.h"
#include "wire/amqp09/message_codec.h"

namespace koine::admin::api {

namespace {

struct Draft {
  std::optional<std::string> queue;
  std::string exchange;
  std::string key;
  std::string id;
  Buffer head;
  std::string body;
  PublishOptions options;
};

Handled<> read_draft(const Call& call, Draft& draft) {
  const Handled<Table> fields = call.json_body();
  KOINE_TRY(fields);
  std::optional<Failure> failure;
  const JsonObject root(*fields, "", failure);
  for (const std::string& name : root.others(
           {"queue", "exchange", "routing_key", "body", "body_encoding", "headers", "message_id",
            "correlation_id", "content_type", "priority", "delay_ms", "ttl_ms"})) {
    root.fail(name, "is not a field of a message");
  }
  const auto text = [&root](std::string_view name) {
    return root.find(name) != nullptr ? std::optional(root.text(name)) : std::nullopt;
  };
  const auto number = [&root](std::string_view name,
                              std::int64_t max) -> std::optional<std::int64_t> {
    if (root.find(name) == nullptr) return std::nullopt;
    const std::int64_t value = root.integer_or(name, 0);
    if (value < 0 || value > max) root.fail(name, fmt::format("must be from 0 to {}", max));
    return value;
  };

  draft.queue = text("queue");
  if (draft.queue.has_value() == text("exchange").has_value())
    return bad_request("Give either a queue or an exchange.");
  if (draft.queue && text("routing_key"))
    return bad_request("A routing_key goes only with an exchange.");
  draft.exchange = root.text_or("exchange", "");
  draft.key = draft.queue.value_or(root.text_or("routing_key", ""));
  draft.id = text("message_id").value_or(unique_name(""));
  draft.body = root.text("body");
  if (const std::string encoding = root.text_or("body_encoding", "text"); encoding != "text") {
    std::optional<std::string> bytes = decode_base64(draft.body);
    if (encoding != "base64") root.fail("body_encoding", "must be text or base64");
    if (!bytes) root.fail("body", "is not base64");
    draft.body = std::move(bytes).value_or("");
  }

  Message message{.message_id = draft.id,
                  .correlation_id = text("correlation_id"),
                  .content_type = text("content_type"),
                  .persistent = true,
                  .headers = root.object("headers").fields()};
  if (const auto priority = number("priority", UINT8_MAX))
    message.priority = static_cast<std::uint8_t>(*priority);
  if (const auto time = number("ttl_ms", duration_max.count()))
    message.time_to_live = Millis(*time);
  draft.options = {.time_to_live = message.time_to_live,
                   .priority = message.priority.value_or(0),
                   .delay = Millis(number("delay_ms", duration_max.count()).value_or(0)),
                   .may_wait = false,
                   .makes_durable = draft.queue.has_value()};
  for (const std::string_view name : {"message_id", "correlation_id", "content_type"}) {
    if (text(name).value_or("").size() > name_size_max) root.fail(name, "may have 255 bytes");
  }
  if (has_long_name({message.headers})) root.fail("headers", "have a name of more than 255 bytes");
  if (failure) return bad_request("{}.", failure->message);
  amqp09::write_head(draft.head, message);
  if (draft.head.size() > posted_head_size_max)
    return bad_request("The headers may have {} bytes.", posted_head_size_max);
  if (const std::size_t size_max = call.gate().limits().message_size;
      draft.body.size() > size_max) {
    return bad_request("A body may have {} bytes on this broker.", size_max);
  }
  return {};
}

}  // namespace

Outcome publish(Call& call) {
  const Handled<Visit*> visit = call.visit();
  KOINE_TRY(visit);
  auto& draft = call.state<Draft>();
  if (draft.head.empty()) KOINE_TRY(read_draft(call, draft));

  HostHandle& handle = *(*visit)->handle;
  const RawMessage message{Format::Amqp09, draft.exchange, draft.key, draft.head.view(),
                           draft.body};
  const std::string& subject = draft.queue ? *draft.queue : draft.exchange;
  // Without the right, sending fails and says why.
  if (draft.queue && (*visit)->operate().may_write(subject))
    KOINE_TRY(handled(handle.ensure_queue(subject, {.implicit = true}), **visit, subject));
  const Handled<PublishReceipt> receipt =
      handled(draft.queue ? handle.send(subject, message, draft.options)
                          : handle.publish(message, draft.options),
              **visit, subject);
  KOINE_TRY(receipt);
  if (!receipt->violation.empty())
    return conflict("A queue refuses the message: {}.", receipt->violation);
  if (receipt->refused) return conflict("A queue is full, and refuses the message.");
  return json_reply({{"routed", receipt->routed}, {"message_id", draft.id}});
}

}  // namespace koine::admin::api
