#include "doors/amqp09/incoming_head.h"

#include <charconv>

namespace koine::amqp09 {
namespace {

constexpr std::int64_t expiration_max = 315'360'000'000;

}  // namespace

Verdict IncomingHead::read(ByteView bytes, const Properties& properties,
                           const ChannelContext& channel) {
  if (properties.user_id && *properties.user_id != channel.host().user()) {
    return channel_error(ReplyCode::PreconditionFailed,
                         "user_id property set to '{}' but authenticated user was '{}'",
                         *properties.user_id, channel.host().user());
  }
  options_ = {.priority = properties.priority.value_or(0)};
  if (properties.expiration) KOINE_TRY(read_expiration(*properties.expiration));
  std::optional<std::string> new_headers;
  // Searching the bytes first spares nearly every message the decoding of its headers.
  if (properties.headers && properties.headers->fields.find("CC") != ByteView::npos) {
    KOINE_TRY(read_copies(*properties.headers, new_headers));
  }
  const bool wants_direct_reply = properties.reply_to == direct_reply_name;
  bytes_.clear();
  if (!new_headers && !wants_direct_reply) {
    bytes_.append(bytes);
    return {};
  }
  Properties changed = properties;
  if (new_headers) changed.headers = RawTable{*new_headers};
  if (wants_direct_reply) {
    if (channel.reply_queue.empty()) {
      return channel_error(ReplyCode::PreconditionFailed, "fast reply consumer does not exist");
    }
    changed.reply_to = channel.reply_queue;
  }
  write_properties(bytes_, changed);
  return {};
}

Verdict IncomingHead::read_expiration(std::string_view text) {
  const auto invalid = [text](std::string_view reason) {
    return channel_error(ReplyCode::PreconditionFailed, "invalid expiration '{}': {}", text,
                         reason);
  };
  const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
  std::int64_t count = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), count);
  const std::string_view rest = digits.substr(end - digits.data());
  if (error == std::errc::invalid_argument) return invalid("no_integer");
  if (!rest.empty()) return invalid(fmt::format("{{leftover_string,\"{}\"}}", rest));
  if (digits.starts_with('-') && (count < 0 || error != std::errc())) {
    return invalid(fmt::format("{{value_negative,{}}}", digits));
  }
  if (count > expiration_max || error != std::errc()) {
    return invalid(fmt::format("{{value_too_large,{}}}", digits));
  }
  options_.time_to_live = Millis(count);
  return {};
}

Verdict IncomingHead::read_copies(const RawTable& raw, std::optional<std::string>& without_hidden) {
  const Table headers = raw.decode();
  more_keys_.clear();
  for (const std::string_view name : {"CC", "BCC"}) {
    const Value* value = find_field(headers, name);
    if (value == nullptr) continue;
    const auto* keys = value->get_if<Array>();
    if (keys == nullptr) {
      return channel_error(ReplyCode::PreconditionFailed,
                           "invalid message: {{unacceptable_type_in_header,\"{}\",{}}}", name,
                           type_name(*value));
    }
    for (const Value& key : *keys) {
      const auto* text = key.get_if<std::string>();
      if (text == nullptr) continue;
      more_keys_.push_back(*text);
      if (name == "BCC") ++options_.hidden_key_count;
    }
  }
  options_.more_keys = more_keys_;
  if (find_field(headers, "BCC") != nullptr) without_hidden = without_field(raw.fields, "BCC");
  return {};
}

}  // namespace koine::amqp09
