#include "wire/kafka/message_codec.h"

#include "base/utf8.h"
#include "message/text_headers.h"

namespace koine::kafka {
namespace {

constexpr std::uint8_t null_value_flag = 1;
constexpr std::uint8_t append_time_flag = 2;

class MessageCodec final : public Codec {
 public:
  [[nodiscard]] Format format() const override { return Format::Kafka; }

  [[nodiscard]] Message decode(const RawMessage& raw) const override {
    const std::optional<Record> record = parse_stored(raw.head, raw.body);
    if (!record) return {.body = raw.body};
    Message message{
        .persistent = true, .timestamp = as_timestamp(record->timestamp), .body = raw.body};
    if (!record->value) message.body_kind = BodyKind::Null;
    if (record->key) add_untyped_header(message, key_header, *record->key);
    for_each_header(record->headers, [&](ByteView name, std::optional<ByteView> value) {
      if (!is_utf8(name)) return true;
      value ? add_untyped_header(message, name, *value)
            : message.headers.push_back({std::string(name)});
      return true;
    });
    return message;
  }

  [[nodiscard]] Property find_header(const RawMessage& raw, std::string_view name) const override {
    const std::optional<Record> record = parse_stored(raw.head, raw.body);
    if (!record) return {};
    if (name == key_header && record->key) return untyped_property(*record->key);
    Property found;
    for_each_header(record->headers, [&](ByteView its_name, std::optional<ByteView> value) {
      if (its_name == name && value) found = untyped_property(*value);
      return its_name != name;
    });
    return found;
  }
};

}  // namespace

const Codec& codec() {
  static const MessageCodec instance;
  return instance;
}

void write_stored_head(Buffer& out, const Record& record) {
  out.put(static_cast<std::uint8_t>((record.value ? 0 : null_value_flag) |
                                    (record.has_append_time ? append_time_flag : 0)));
  out.put(record.timestamp);
  put_part(out, record.key);
  out.append(record.headers);
}

bool parse_stored(ByteView head, ByteView body, Record& record) {
  ByteReader reader(head);
  const auto flags = reader.get<std::uint8_t>();
  record.timestamp = reader.get<std::int64_t>();
  record.has_append_time = (flags & append_time_flag) != 0;
  record.key.reset();
  if (const std::int64_t size = get_zigzag(reader); size >= 0)
    record.key.emplace(reader.take(size));
  record.value.reset();
  if ((flags & null_value_flag) == 0 || !body.empty()) record.value.emplace(body);
  record.headers = reader.rest();
  return !reader.at_end();
}

std::optional<Record> parse_stored(ByteView head, ByteView body) {
  Record record;
  return parse_stored(head, body, record) ? std::optional(record) : std::nullopt;
}

bool is_sound_head(ByteView head) {
  const std::optional<Record> record = parse_stored(head, {});
  return record && are_sound_headers(record->headers);
}

void pack_headers_of(Buffer& out, const Message& message) {
  out.clear();
  std::size_t count = 0;
  for_each_text_header(message, [&](std::string_view name, std::optional<ByteView> value) {
    if (count == headers_per_record_max || !is_utf8(name)) return;
    ++count;
    put_part(out, name);
    put_part(out, value);
  });
  std::array<char, varint_size_max> prefix{};
  out.insert(0, {prefix.data(), store_varint(prefix.data(), 2 * count)});
}

}  // namespace koine::kafka
