#include "doors/pulsar/web/request.h"

#include <fmt/core.h>

#include "base/base64.h"
#include "base/percent.h"
#include "base/text.h"

namespace koine::pulsar {

WebRequest::WebRequest(const http::Incoming& incoming)
    : method(incoming.method), body(incoming.body) {
  const std::string header(incoming.find("host").value_or(""));
  host = parse_endpoint(header).value_or(parse_endpoint(header + ":80").value_or(Endpoint())).host;
  for (std::string_view rest = incoming.path(); !rest.empty();) {
    const std::string_view segment = take_until(rest, '/');
    if (!segment.empty()) path.push_back(percent_decoded(segment));
  }
  std::string_view form = incoming.query();
  while (std::optional<FormField> field = take_form_field(form))
    query.emplace(std::move(field->name), std::move(field->value));
}

bool WebRequest::take(std::initializer_list<std::string_view> start) {
  if (path.size() < start.size() || !std::equal(start.begin(), start.end(), path.begin()))
    return false;
  path.erase(path.begin(), path.begin() + std::ssize(start));
  return true;
}

std::optional<std::string> WebRequest::take_topic() {
  if (path.size() < 4 || (path[0] != "persistent" && path[0] != "non-persistent"))
    return std::nullopt;
  std::string topic = fmt::format("{}://{}/{}/{}", path[0], path[1], path[2], path[3]);
  path.erase(path.begin(), path.begin() + 4);
  return topic;
}

std::optional<std::string_view> WebRequest::find(std::string_view name) const {
  const auto found = query.find(name);
  return found == query.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

Handled<std::int32_t> WebRequest::number(std::string_view name, std::int32_t fallback) const {
  const std::optional<std::string_view> text = find(name);
  const std::int32_t value = text ? parse_integer<std::int32_t>(*text).value_or(-1) : fallback;
  if (value < 0) return not_allowed(fmt::format("{} must be a number from 0.", name));
  return value;
}

WebReply reply_with(const Json& document) { return {200, text_of(document)}; }

WebReply error_reply(int status, std::string_view reason) {
  return {status, text_of(Json{{"reason", reason}})};
}

WebReply error_reply(const Refusal& refusal) {
  const auto with = [&](int status) { return error_reply(status, refusal.message); };
  using enum ServerError;
  switch (refusal.code) {
    case Authentication: return with(401);
    case Authorization: return with(403);
    case TopicNotFound:
    case SubscriptionNotFound: return with(404);
    case ConsumerBusy:
    case ProducerBusy:
    case ProducerFenced:
    case IncompatibleSchema: return with(409);
    case MetadataStore:
    case Persistence:
    case HeldByQuota:
    case TooManyRequests:
    case NotReady:
    case QuotaExceeded: return with(503);
    case Unknown:
    case Checksum:
    case ConsumerNotFound:
    case NotAllowed: return with(400);
  }
  KOINE_UNREACHABLE();
}

WebReply no_such_path() {
  return error_reply(404, "Koine does not serve this part of Pulsar's admin API.");
}

Json parse_json(std::string_view text) {
  // Each value takes many times the memory of its text.
  constexpr int depth_max = 4;
  constexpr std::size_t events_max = 4 * properties_max;
  struct TooMuch {};
  std::size_t events = 0;
  try {
    Json document = Json::parse(
        text,
        [&](int depth, Json::parse_event_t, Json&) {
          if (depth > depth_max || ++events > events_max) throw TooMuch();
          return true;
        },
        false);
    if (!document.is_discarded()) return document;
    return {};
  } catch (const TooMuch&) {
    return {};
  }
}

std::string text_of(const Json& document) {
  return document.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string_view member_text(const Json& object, const char* name) {
  const auto found = object.find(name);
  return found != object.end() && found->is_string() ? found->get_ref<const std::string&>()
                                                     : std::string_view();
}

std::string text_of(MessageId id) {
  std::string bytes;
  return encode_base64(encode(bytes, id));
}

std::optional<MessageId> parse_message_id(std::string_view text) {
  // A plus sign that was not escaped in a query.
  std::string mended(text);
  std::ranges::replace(mended, ' ', '+');
  const std::string bytes = decode_base64(mended).value_or("");
  MessageId id;
  if (bytes.empty() || !decode(bytes, id)) return std::nullopt;
  return id;
}

}  // namespace koine::pulsar
