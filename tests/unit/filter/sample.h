#pragma once

#include <gtest/gtest.h>

#include "filter/filter.h"
#include "wire/amqp09/message_codec.h"
#include "wire/stomp/message_codec.h"
#include "wire/stomp/stored_head.h"

namespace koine::test {

inline const Codecs& real_codecs() {
  static const Codecs codecs = [] {
    Codecs made;
    made.add(amqp09::codec());
    made.add(stomp::codec());
    return made;
  }();
  return codecs;
}

/// A message that owns its head.
struct Sample {
  Format format{};
  std::string head;

  static Sample amqp(const Message& message) {
    Buffer out;
    amqp09::write_head(out, message);
    return {Format::Amqp09, std::string(out.view())};
  }

  static Sample typed(Table headers) { return amqp({.headers = std::move(headers)}); }

  static Sample untyped(std::vector<stomp::Header> headers) {
    Buffer out;
    stomp::write_stored_head(out, {.command = stomp::Command::Send, .headers = std::move(headers)});
    return {Format::Stomp, std::string(out.view())};
  }

  [[nodiscard]] RawMessage raw() const { return {.format = format, .head = head}; }
  [[nodiscard]] bool passes(const Filter& filter) const {
    return filter.matches(real_codecs(), raw());
  }
};

inline Filter compiled(FilterLanguage language, const std::string& text) {
  const Result<Filter> filter = Filter::compile({language, text});
  if (filter) return *filter;
  ADD_FAILURE() << text << ": " << filter.error().message;
  return {};
}

inline Filter expression(const std::string& text) {
  return compiled(FilterLanguage::Expression, text);
}

inline Filter selector(const std::string& text) { return compiled(FilterLanguage::Selector, text); }

/// Empty if it is accepted.
inline std::string refusal(FilterLanguage language, const std::string& text) {
  const Result<Filter> filter = Filter::compile({language, text});
  return filter ? "" : filter.error().message;
}

inline std::string repeated(std::string_view text, std::size_t count) {
  std::string joined;
  for (; count > 0; --count) joined += text;
  return joined;
}

}  // namespace koine::test
