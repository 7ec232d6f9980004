#pragma once

#include <concepts>
#include <string_view>

#include "base/buffer.h"
#include "base/byte_reader.h"
#include "wire/amqp09/field_table.h"

namespace koine::amqp09 {

// The types that methods and properties are made of. Each borrows its bytes.

/// At most `short_string_size_max` bytes.
using ShortString = std::string_view;

struct LongString {
  ByteView bytes;
};

/// A table that is still encoded. One that was read is valid.
struct RawTable {
  ByteView fields;

  [[nodiscard]] Table decode() const { return decode_table(fields).value_or(Table{}); }
};

template <std::integral T>
void read_field(ByteReader& reader, T& number) {
  number = reader.get<T>();
}

inline void read_field(ByteReader& reader, ShortString& text) {
  text = reader.take(reader.get<std::uint8_t>());
}

inline void read_field(ByteReader& reader, LongString& text) {
  text.bytes = reader.take(reader.get<std::uint32_t>());
}

inline void read_field(ByteReader& reader, RawTable& table) {
  table.fields = reader.take(reader.get<std::uint32_t>());
  if (!is_valid_table(table.fields)) reader.fail();
}

template <std::integral T>
void write_field(Buffer& out, T number) {
  out.put(number);
}

inline void write_field(Buffer& out, ShortString text) {
  KOINE_CHECK(text.size() <= short_string_size_max);
  out.put(static_cast<std::uint8_t>(text.size()));
  out.append(text);
}

inline void write_field(Buffer& out, LongString text) {
  out.put(static_cast<std::uint32_t>(text.bytes.size()));
  out.append(text.bytes);
}

inline void write_field(Buffer& out, RawTable table) { write_field(out, LongString{table.fields}); }

}  // namespace koine::amqp09
