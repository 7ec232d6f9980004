#include "wire/resp/message_codec.h"

#include "base/utf8.h"

namespace koine::resp {
namespace {

class MessageCodec final : public Codec {
 public:
  [[nodiscard]] Format format() const override { return Format::Redis; }

  [[nodiscard]] Message decode(const RawMessage& raw) const override {
    return {.persistent = true,
            .body_kind = is_utf8(raw.body) ? BodyKind::Text : BodyKind::Bytes,
            .body = raw.body};
  }

  [[nodiscard]] Property find_header(const RawMessage&, std::string_view) const override {
    return {};
  }
};

}  // namespace

const Codec& codec() {
  static const MessageCodec instance;
  return instance;
}

}  // namespace koine::resp
