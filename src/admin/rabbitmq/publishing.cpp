#include "admin/calls/posted_head.h"
#include "admin/rabbitmq/handlers.h"
#include "admin/rabbitmq/properties.h"
#include "base/base64.h"
#include "base/text.h"

namespace koine::admin::rabbitmq {
namespace {

struct Posting {
  std::string key;
  Buffer head;
  std::string body;
  std::vector<std::string> more_keys;
  PublishOptions options{.may_wait = false};
};

/// The message is routed by the keys in `CC` and `BCC` too, and loses the latter.
void read_more_keys(const JsonObject& headers, Posting& posting) {
  for (const std::string_view name : {"CC", "BCC"}) {
    const Value* value = headers.find(name);
    if (value == nullptr) continue;
    if (value->get_if<Array>() == nullptr) {
      headers.fail(name, "must be a list");
      return;
    }
    for (const Value& key : *value->get_if<Array>()) {
      if (key.get_if<std::string>() == nullptr) continue;
      posting.more_keys.push_back(*key.get_if<std::string>());
      if (name == "BCC") ++posting.options.hidden_key_count;
    }
  }
  posting.options.more_keys = posting.more_keys;
}

void read_properties(const JsonObject& given, const std::string& user, Posting& posting) {
  Table headers = given.object("headers").fields();
  read_more_keys(given.object("headers"), posting);
  std::erase_if(headers, [](const Field& header) { return header.name == "BCC"; });
  write_given_head(posting.head, given, headers);
  if (posting.head.size() > posted_head_size_max)
    given.fail("headers", fmt::format("may have {} bytes", posted_head_size_max));
  if (given.text_or("user_id", user) != user)
    given.fail("user_id", "must be the name of the user who publishes");
  if (const Value* priority = given.find("priority"))
    posting.options.priority =
        parse_integer<std::uint8_t>(to_text(*priority).value_or("")).value_or(0);
  if (given.find("expiration") == nullptr) return;
  const Millis time(parse_integer<std::int64_t>(given.text("expiration")).value_or(-1));
  if (time < Millis() || time > duration_max)
    given.fail("expiration", "must be a number of milliseconds, in quotes");
  posting.options.time_to_live = time;
}

Handled<> read_posting(const Call& call, Posting& posting) {
  const Body body(call, SIZE_MAX);
  posting.key = body->text("routing_key");
  if (posting.key.size() > name_size_max) body->fail("routing_key", "may have 255 bytes");
  posting.body = body->text("payload");
  if (body.choice("payload_encoding", {"string", "base64"}) == 1) {
    std::optional<std::string> bytes = decode_base64(posting.body);
    if (!bytes) body->fail("payload", "is not base64");
    posting.body = std::move(bytes).value_or("");
  }
  if (const std::size_t size_max = call.gate().limits().message_size;
      posting.body.size() > size_max)
    body->fail("payload", fmt::format("may have {} bytes on this broker", size_max));
  read_properties(body->object("properties"), call.principal().name(), posting);
  return body.check();
}

}  // namespace

Outcome publish(Call& call) {
  const Handled<Visit*> visit = call.visit(call.part(0));
  KOINE_TRY(visit);
  auto& posting = call.state<Posting>();
  if (posting.head.empty()) KOINE_TRY(read_posting(call, posting));
  const std::string exchange = exchange_in_path(call, 1);
  const RawMessage message{Format::Amqp09, exchange, posting.key, posting.head.view(),
                           posting.body};
  const Handled<PublishReceipt> receipt =
      handled((*visit)->handle->publish(message, posting.options), **visit, exchange);
  KOINE_TRY(receipt);
  if (!receipt->violation.empty())
    return bad_request("A queue refuses the message: {}.", receipt->violation);
  if (receipt->refused) return bad_request("A queue is full, and refuses the message.");
  return json_reply({{"routed", receipt->routed}});
}

}  // namespace koine::admin::rabbitmq
