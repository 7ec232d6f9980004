#include "message/codec.h"

namespace koine {

void Codecs::add(const Codec& codec) {
  by_format_[static_cast<std::uint8_t>(codec.format())] = &codec;
}

Message Codecs::decode(const RawMessage& raw) const {
  const Codec* codec = by_format_[static_cast<std::uint8_t>(raw.format)];
  return codec != nullptr ? codec->decode(raw) : Message{.body = raw.body};
}

Property Codecs::find_header(const RawMessage& raw, std::string_view name) const {
  const Codec* codec = by_format_[static_cast<std::uint8_t>(raw.format)];
  return codec != nullptr ? codec->find_header(raw, name) : Property{};
}

}  // namespace koine
