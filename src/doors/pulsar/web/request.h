#pragma once

#include <nlohmann/json.hpp>

#include <deque>

#include "doors/pulsar/topic.h"
#include "wire/http/message.h"

namespace koine::pulsar {

using Json = nlohmann::json;

/// An HTTP request, with its target decoded.
struct WebRequest {
  explicit WebRequest(const http::Incoming& incoming);

  /// Whether the path starts with these segments. If so, they are removed.
  bool take(std::initializer_list<std::string_view> start);
  /// Removes `persistent/TENANT/NAMESPACE/NAME`, and gives that topic's name.
  std::optional<std::string> take_topic();
  [[nodiscard]] std::optional<std::string_view> find(std::string_view name) const;
  /// Fails if it is there and is not a number from 0 to 2^31 - 1.
  [[nodiscard]] Handled<std::int32_t> number(std::string_view name, std::int32_t fallback) const;

  std::string_view method;
  /// The name that the client knows the broker by. Empty if it gave none that is sound.
  std::string host;
  std::deque<std::string> path;
  std::map<std::string, std::string, std::less<>> query;
  ByteView body;
};

struct WebReply {
  int status = 204;
  /// JSON, unless it `is_text`.
  std::string body;
  bool is_text = false;
};

[[nodiscard]] WebReply reply_with(const Json& document);
[[nodiscard]] WebReply error_reply(int status, std::string_view reason);
[[nodiscard]] WebReply error_reply(const Refusal& refusal);
[[nodiscard]] WebReply no_such_path();

/// Null if it is malformed, or nests more than a few levels.
[[nodiscard]] Json parse_json(std::string_view text);
/// What is not UTF-8 is replaced.
[[nodiscard]] std::string text_of(const Json& document);
/// Empty unless `object` has such a member, and it is a string.
[[nodiscard]] std::string_view member_text(const Json& object, const char* name);

/// As the WebSocket API shows it.
[[nodiscard]] std::string text_of(MessageId id);
[[nodiscard]] std::optional<MessageId> parse_message_id(std::string_view text);

}  // namespace koine::pulsar
