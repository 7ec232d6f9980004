#include "envelope/header_frame.h"

#include "envelope/json_scanner.h"

namespace koine::envelope {
namespace {

constexpr std::string_view frame_mark = "__bq_frame";

void read_frame_headers(JsonScanner& json, Headers& headers) {
  if (!json.enter_object()) {
    json.value();
    return;
  }
  std::size_t count = 0;
  while (const std::optional<std::string_view> name = json.next_name()) {
    const JsonText value = json.value();
    if (value.is_string() && ++count <= frame_header_count_max)
      headers.insert_or_assign(std::string(*name), value.as_string());
  }
}

}  // namespace

std::string framed(ByteView body, const Headers& headers) {
  std::string members;
  for (const auto& [name, value] : headers) {
    std::string member = members.empty() ? "" : ",";
    if (!append_json_string(member, name)) continue;
    member += ':';
    if (append_json_string(member, value)) members += member;
  }
  if (members.empty()) return std::string(body);
  std::string frame = R"({"__bq_frame":1,"headers":{)" + members + R"(},"body":)";
  return append_json_string(frame, body) ? frame + '}' : std::string(body);
}

std::optional<HeaderFrame> unframed(ByteView element) {
  if (!element.starts_with('{') || element.find(frame_mark) == ByteView::npos) return std::nullopt;
  JsonScanner json(element);
  if (!json.enter_object()) return std::nullopt;
  HeaderFrame frame;
  bool is_marked = false;
  bool has_headers = false;
  std::optional<JsonText> body;
  while (const std::optional<std::string_view> name = json.next_name()) {
    if (*name == frame_mark)
      is_marked = json.value().as_integer().value_or(0) != 0;
    else if (*name == "headers" && !std::exchange(has_headers, true))
      read_frame_headers(json, frame.headers);
    else if (*name == "body")
      body = json.value();
    else
      json.value();
  }
  if (!json.finish() || !is_marked || !body || !body->is_string()) return std::nullopt;
  frame.body = body->as_string();
  return frame;
}

}  // namespace koine::envelope
