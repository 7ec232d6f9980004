#include "wire/stomp/address.h"

#include <algorithm>

namespace koine::stomp {
namespace {

constexpr std::string_view topic_exchange = "amq.topic";
constexpr std::string_view topic_prefix = "/topic/";
constexpr std::string_view exchange_prefix = "/exchange/";
/// The one escape that RabbitMQ knows in a destination.
constexpr std::string_view escaped_slash = "%2F";

bool strip_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

void append_replacing(std::string& out, std::string_view text, std::string_view from,
                      std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    out.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  out.append(text);
}

}  // namespace

bool parse_address(std::string_view text, Address& address) {
  using Form = Address::Form;
  address.exchange.clear();
  address.name.clear();
  if (!text.starts_with('/')) {
    address.form = Form::Bare;
  } else if (strip_prefix(text, "/queue/")) {
    address.form = Form::Queue;
  } else if (strip_prefix(text, "/amq/queue/")) {
    address.form = Form::ExistingQueue;
  } else if (strip_prefix(text, reply_queue_prefix)) {
    address.form = Form::ReplyQueue;
  } else if (strip_prefix(text, temp_queue_prefix)) {
    address.form = Form::TempQueue;
  } else if (strip_prefix(text, topic_prefix)) {
    address.form = Form::Exchange;
    address.exchange = topic_exchange;
  } else if (strip_prefix(text, exchange_prefix)) {
    address.form = Form::Exchange;
    const std::string_view exchange = text.substr(0, text.find('/'));
    text.remove_prefix(std::min(exchange.size() + 1, text.size()));
    append_replacing(address.exchange, exchange, escaped_slash, "/");
    append_replacing(address.name, text, escaped_slash, "/");
    return !exchange.empty();
  } else {
    return false;
  }
  // These two are literal, so that every queue can be named.
  if (address.form == Form::Bare || address.form == Form::ReplyQueue) {
    address.name = text;
  } else {
    append_replacing(address.name, text, escaped_slash, "/");
  }
  return !text.empty();
}

void format_exchange_address(std::string_view exchange, std::string_view key, std::string& text) {
  if (exchange == topic_exchange && !key.empty()) {
    text.assign(topic_prefix).append(key);
    return;
  }
  text = exchange_prefix;
  append_replacing(text, exchange, "/", escaped_slash);
  if (!key.empty()) text.append("/").append(key);
}

}  // namespace koine::stomp
