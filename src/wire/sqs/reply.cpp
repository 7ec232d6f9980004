#include "wire/sqs/reply.h"

#include <fmt/core.h>

#include "base/hex.h"
#include "wire/sqs/characters.h"

namespace koine::sqs {
namespace {

constexpr std::size_t reply_capacity_kept = 512 * kibibyte;
constexpr std::string_view xml_declaration = R"(<?xml version="1.0"?>)";
constexpr std::string_view xml_namespace = R"(xmlns="http://queue.amazonaws.com/doc/2012-11-05/")";

}  // namespace

std::string_view content_type_of(Protocol protocol) {
  return protocol == Protocol::Json ? "application/x-amz-json-1.0" : "text/xml";
}

void Reply::begin(Protocol protocol) {
  protocol_ = protocol;
  out_.reset(reply_capacity_kept);
  levels_.clear();
}

void Reply::add(std::string_view name, std::string_view text) {
  begin_member(name);
  if (is_json()) {
    append_json_string(out_, text);
  } else {
    append_xml_text(out_, text);
    tag("</", name);
  }
}

void Reply::add_hex(std::string_view name, ByteView bytes) {
  begin_member(name);
  if (is_json()) out_.put('"');
  store_hex(out_.extend(2 * bytes.size()), bytes);
  is_json() ? out_.put('"') : tag("</", name);
}

void Reply::add_number(std::string_view name, std::uint64_t number) {
  add_literal(name, std::to_string(number));
}

void Reply::add_flag(std::string_view name, bool flag) {
  add_literal(name, flag ? "true" : "false");
}

void Reply::open_list(std::string_view name, std::string_view item_name) {
  levels_.push_back({Shape::List, item_name});
  if (!is_json()) return;
  begin_member(name);
  out_.put('[');
}

void Reply::add_item(std::string_view text) {
  if (is_json()) {
    separate();
    append_json_string(out_, text);
  } else {
    add(levels_.back().item_name, text);
  }
}

void Reply::open_item() {
  const std::string_view item_name = levels_.back().item_name;
  levels_.push_back({Shape::Item, item_name});
  if (is_json()) {
    separate();
    out_.put('{');
  } else {
    tag("<", item_name);
  }
}

void Reply::open_map(std::string_view name, std::string_view item_name, std::string_view key_name) {
  levels_.push_back({Shape::Map, item_name, key_name});
  if (!is_json()) return;
  begin_member(name);
  out_.put('{');
}

void Reply::add_entry(std::string_view key, std::string_view text) {
  begin_entry(key);
  if (is_json()) {
    append_json_string(out_, text);
  } else {
    add("Value", text);
    tag("</", levels_.back().item_name);
  }
}

void Reply::open_entry(std::string_view key) {
  begin_entry(key);
  levels_.push_back({Shape::Entry, levels_.back().item_name});
  out_.append(is_json() ? "{" : "<Value>");
}

void Reply::close() {
  const Level level = levels_.back();
  levels_.pop_back();
  if (is_json()) {
    out_.put(level.shape == Shape::List ? ']' : '}');
    return;
  }
  if (level.shape == Shape::Entry) out_.append("</Value>");
  if (level.shape == Shape::Entry || level.shape == Shape::Item) tag("</", level.item_name);
}

void Reply::add_literal(std::string_view name, std::string_view literal) {
  begin_member(name);
  out_.append(literal);
  if (!is_json()) tag("</", name);
}

void Reply::begin_member(std::string_view name) {
  if (is_json()) {
    separate();
    out_.put('"');
    out_.append(name);
    out_.append("\":");
  } else {
    tag("<", name);
  }
}

void Reply::begin_entry(std::string_view key) {
  if (is_json()) {
    separate();
    append_json_string(out_, key);
    out_.put(':');
  } else {
    tag("<", levels_.back().item_name);
    add(levels_.back().key_name, key);
  }
}

void Reply::separate() {
  if (!out_.empty() && out_.view().back() != '{' && out_.view().back() != '[') out_.put(',');
}

void Reply::tag(std::string_view opening, std::string_view name) {
  out_.append(opening);
  out_.append(name);
  out_.put('>');
}

Envelope envelope_for(Protocol protocol, std::string_view action, bool has_result,
                      std::string_view request_id) {
  if (protocol == Protocol::Json) return {"{", "}"};
  Envelope envelope{
      fmt::format("{}<{}Response {}>", xml_declaration, action, xml_namespace),
      fmt::format("<ResponseMetadata><RequestId>{}</RequestId></ResponseMetadata></{}Response>",
                  request_id, action)};
  if (has_result) {
    envelope.opening += fmt::format("<{}Result>", action);
    envelope.closing.insert(0, fmt::format("</{}Result>", action));
  }
  return envelope;
}

std::string fault_body(Protocol protocol, const Fault& fault, std::string_view request_id) {
  const FaultNames names = names_of(fault.kind);
  Buffer message;
  if (protocol == Protocol::Json) {
    append_json_string(message, fault.message);
    return fmt::format(R"({{"__type":"com.amazonaws.sqs#{}","message":{}}})", names.shape,
                       message.view());
  }
  append_xml_text(message, fault.message);
  return fmt::format(
      "{}<ErrorResponse {}><Error><Type>{}</Type><Code>{}</Code><Message>{}</Message><Detail/>"
      "</Error><RequestId>{}</RequestId></ErrorResponse>",
      xml_declaration, xml_namespace, names.is_senders() ? "Sender" : "Receiver", names.code,
      message.view(), request_id);
}

}  // namespace koine::sqs
