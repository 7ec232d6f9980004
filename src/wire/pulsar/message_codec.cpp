#include "wire/pulsar/message_codec.h"

#include <set>

#include "base/base64.h"
#include "base/utf8.h"
#include "message/text_headers.h"
#include "wire/pulsar/unpacker.h"

namespace koine::pulsar {
namespace {

/// Reads a head without allocating.
struct HeaderSearch {
  std::string_view name;
  std::optional<ByteView> found;
  std::optional<ByteView> partition_key;
  bool is_key_base64 = false;

  void fields(auto& io) {
    std::optional<KeyValue> property;
    io(4, property);
    if (property && property->key == name && !found) found = property->value;
    io(6, partition_key);
    io(17, is_key_base64);
  }
};

class MessageCodec final : public Codec {
 public:
  [[nodiscard]] Format format() const override { return Format::Pulsar; }

  [[nodiscard]] Message decode(const RawMessage& raw) const override {
    Metadata metadata;
    if (!pulsar::decode(raw.head, metadata)) return {.body = raw.body};
    const std::uint64_t time =
        metadata.event_time > 0U ? *metadata.event_time : metadata.publish_time;
    Message message{.persistent = true,
                    .timestamp = as_timestamp(static_cast<std::int64_t>(time)),
                    .body = raw.body};
    if (metadata.is_null == true && raw.body.empty()) message.body_kind = BodyKind::Null;
    if (const std::optional<ByteView> key = metadata.partition_key) {
      const auto bytes = metadata.is_key_base64 == true ? decode_base64(*key) : std::nullopt;
      add_untyped_header(message, key_header, bytes ? *bytes : *key);
    }
    for (const auto& [name, value] : metadata.properties) {
      if (is_utf8(name)) add_untyped_header(message, name, value);
    }
    return message;
  }

  [[nodiscard]] Property find_header(const RawMessage& raw, std::string_view name) const override {
    HeaderSearch search{name};
    if (!pulsar::decode(raw.head, search)) return {};
    if (name == key_header && search.partition_key) {
      return search.is_key_base64 ? Property{Property::Opaque{}}
                                  : untyped_property(*search.partition_key);
    }
    return search.found ? untyped_property(*search.found) : Property{};
  }
};

}  // namespace

const Codec& codec() {
  static const MessageCodec instance;
  return instance;
}

bool is_sound_head(ByteView head) {
  Metadata metadata;
  return head.size() <= head_size_max && decode(head, metadata);
}

void describe(Metadata& metadata, Message message, std::deque<std::string>& texts) {
  metadata.properties.clear();
  if (message.body_kind == BodyKind::Null) metadata.is_null = true;
  if (std::optional<std::string> key = take_key(message)) {
    metadata.is_key_base64 = !is_utf8(*key);
    metadata.partition_key =
        texts.emplace_back(is_utf8(*key) ? std::move(*key) : encode_base64(*key));
  }
  std::set<std::string_view> names;
  for_each_text_header(message, [&](std::string_view name, std::optional<ByteView> value) {
    if (!value || names.size() == properties_max || names.contains(name) || !is_utf8(name) ||
        !is_utf8(*value))
      return;
    metadata.properties.push_back({texts.emplace_back(name), texts.emplace_back(*value)});
    names.insert(metadata.properties.back().key);
  });
}

}  // namespace koine::pulsar
