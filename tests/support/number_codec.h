#pragma once

#include "filter/filter.h"

namespace koine::test {

/// Gives a message one header, `x`, which is the first byte of its head.
class NumberCodec final : public Codec {
 public:
  [[nodiscard]] static const NumberCodec& instance() {
    static const NumberCodec codec;
    return codec;
  }

  [[nodiscard]] Format format() const override { return Format::Amqp09; }
  [[nodiscard]] Message decode(const RawMessage& raw) const override { return {.body = raw.body}; }
  [[nodiscard]] Property find_header(const RawMessage& raw, std::string_view name) const override {
    if (name != "x" || raw.head.empty()) return {};
    return {std::int64_t{static_cast<std::uint8_t>(raw.head.front())}};
  }
};

/// Requires: `text` is valid.
[[nodiscard]] inline Filter expression(std::string text) {
  return *Filter::compile({FilterLanguage::Expression, std::move(text)});
}

}  // namespace koine::test
