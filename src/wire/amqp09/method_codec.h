#pragma once

#include <boost/pfr/core.hpp>

#include <concepts>
#include <optional>

#include "wire/amqp09/frame.h"
#include "wire/amqp09/methods.h"

namespace koine::amqp09 {

/// The id at the start of a method frame's payload; 0 if the payload is too short for one.
[[nodiscard]] inline MethodId peek_method_id(ByteView payload) {
  return ByteReader(payload).get<MethodId>();
}

/// Decodes a method frame's payload, id included. The method's views point into `payload`.
template <typename Method>
[[nodiscard]] std::optional<Method> parse_method(ByteView payload) {
  ByteReader reader(payload);
  if (reader.get<MethodId>() != Method::id) return std::nullopt;
  Method method;
  // Neighbouring flags share an octet, lowest bit first.
  std::uint8_t flags = 0;
  unsigned flags_read = 0;
  boost::pfr::for_each_field(method, [&]<typename T>(T& field) {
    if constexpr (std::same_as<T, bool>) {
      if (flags_read == 0) flags = reader.get<std::uint8_t>();
      field = ((flags >> flags_read++) & 1) != 0;
    } else {
      flags_read = 0;
      read_field(reader, field);
    }
  });
  if (!reader.ok() || !reader.at_end()) return std::nullopt;
  return method;
}

/// Appends a whole method frame. `id` is for a dialect that numbers the method otherwise.
template <typename Method>
void write_method(Buffer& out, std::uint16_t channel, const Method& method,
                  MethodId id = Method::id) {
  write_frame(out, FrameType::Method, channel, [&] {
    out.put(id);
    unsigned flags_written = 0;
    boost::pfr::for_each_field(method, [&]<typename T>(const T& field) {
      if constexpr (std::same_as<T, bool>) {
        if (flags_written == 0) out.put(std::uint8_t{0});
        char& flags = out.data()[out.size() - 1];
        flags = static_cast<char>(flags | (int{field} << flags_written++));
      } else {
        flags_written = 0;
        write_field(out, field);
      }
    });
  });
}

}  // namespace koine::amqp09
