#pragma once

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"

// A message lists its fields once, in `fields(io)`, as `io(number, field)`. A field is a number, an
// enumeration, borrowed bytes or another message, or an optional or a vector of those.

namespace koine::pulsar {

/// In one field.
inline constexpr std::size_t repeats_max = 256 * kibibyte;

template <typename T>
concept Scalar = std::integral<T> || std::is_enum_v<T>;

template <typename T>
[[nodiscard]] bool decode(ByteView bytes, T& message);

class FieldReader {
 public:
  explicit FieldReader(ByteView bytes) : reader_(bytes.data(), bytes.size()) {}

  /// Leaves alone the fields that are absent, and skips those that it does not know.
  bool read_all(auto& message) {
    while (is_sound_ && reader_.next()) {
      is_read_ = false;
      message.fields(*this);
      if (!is_read_) reader_.skip();
    }
    return is_sound_;
  }

  void operator()(std::uint32_t number, auto& field) {
    if (is_read_ || number != reader_.tag()) return;
    is_read_ = true;
    read(field);
  }

 private:
  bool is(protozero::pbf_wire_type type) { return is_sound_ &= reader_.wire_type() == type; }

  template <Scalar T>
  void read(T& number) {
    if (is(protozero::pbf_wire_type::varint)) number = static_cast<T>(reader_.get_uint64());
  }
  void read(ByteView& bytes) {
    if (!is(protozero::pbf_wire_type::length_delimited)) return;
    const protozero::data_view view = reader_.get_view();
    bytes = {view.data(), view.size()};
  }
  template <typename T>
  void read(std::optional<T>& field) {
    read(field.emplace());
  }
  template <typename T>
  void read(std::vector<T>& items) {
    is_sound_ &= items.size() < repeats_max;
    read(items.emplace_back());
  }
  template <typename T>
    requires requires(T it, FieldReader& io) { it.fields(io); }
  void read(T& message) {
    ByteView bytes;
    read(bytes);
    is_sound_ &= decode(bytes, message);
  }

  protozero::pbf_reader reader_;
  bool is_read_ = false;
  bool is_sound_ = true;
};

/// `bytes` may be any at all. False if they are malformed.
template <typename T>
bool decode(ByteView bytes, T& message) {
  try {
    return FieldReader(bytes).read_all(message);
  } catch (const protozero::exception&) {
    return false;
  }
}

class FieldWriter {
 public:
  explicit FieldWriter(std::string& out) : writer_(out) {}

  template <Scalar T>
  void operator()(std::uint32_t number, T value) {
    writer_.add_int64(number, static_cast<std::int64_t>(value));
  }
  void operator()(std::uint32_t number, ByteView bytes) {
    writer_.add_bytes(number, bytes.empty() ? "" : bytes.data(), bytes.size());
  }
  template <typename T>
  void operator()(std::uint32_t number, std::optional<T>& field) {
    if (field) (*this)(number, *field);
  }
  template <typename T>
  void operator()(std::uint32_t number, std::vector<T>& items) {
    for (T& item : items) (*this)(number, item);
  }
  template <typename T>
    requires requires(T it, FieldWriter& io) { it.fields(io); }
  void operator()(std::uint32_t number, T& message) {
    // The library leaves out a nested message that has no fields.
    if constexpr (std::is_empty_v<T>) {
      (*this)(number, ByteView());
    } else {
      FieldWriter nested(writer_, number);
      message.fields(nested);
    }
  }

 private:
  FieldWriter(protozero::pbf_writer& parent, std::uint32_t number) : writer_(parent, number) {}

  protozero::pbf_writer writer_;
};

/// Replaces `out`, which the result borrows.
template <typename T>
ByteView encode(std::string& out, T&& message) {
  out.clear();
  FieldWriter writer(out);
  message.fields(writer);
  return out;
}

}  // namespace koine::pulsar
