#pragma once

#include <boost/pfr/core.hpp>

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/buffer.h"
#include "base/time.h"
#include "wire/amqp10/types.h"

namespace koine::amqp10 {

/// Appends values to a buffer. The `fill` of a list or a map puts its elements with the same
/// writer, which counts them.
class Writer {
 public:
  explicit Writer(Buffer& out) : out_(out) {}

  void put(std::nullopt_t) { begin(Code::Null); }
  void put(bool flag) { begin(flag ? Code::True : Code::False); }
  void put(std::uint8_t number) { fixed(Code::Ubyte, number); }
  void put(std::uint16_t number) { fixed(Code::Ushort, number); }
  void put(std::uint32_t number) {
    number <= UINT8_MAX ? fixed(Code::SmallUint, static_cast<std::uint8_t>(number))
                        : fixed(Code::Uint, number);
  }
  void put(std::uint64_t number) { fixed(Code::Ulong, number); }
  void put(std::int8_t number) { fixed(Code::Byte, number); }
  void put(std::int16_t number) { fixed(Code::Short, number); }
  void put(std::int32_t number) { fixed(Code::Int, number); }
  void put(std::int64_t number) { fixed(Code::Long, number); }
  void put(float number);
  void put(double number);
  void put(WallTime time) { fixed(Code::Timestamp, time.time_since_epoch().count()); }
  void put(std::string_view text) { sized(Code::String8, text); }
  void put(const char* text) { put(std::string_view(text)); }
  void put(Symbol symbol) { sized(Code::Symbol8, symbol.text); }
  void put(Bytes bytes) { sized(Code::Binary8, bytes.bytes); }
  void put(const Uuid& uuid);
  void put(Encoded encoded);

  // Arrays.
  void put(const std::vector<Symbol>& symbols);
  void put(const std::vector<std::string_view>& texts);
  void put(const std::vector<std::int64_t>& numbers);
  void put(const std::vector<WallTime>& times);

  template <typename T>
  void put(const std::optional<T>& value) {
    value ? put(*value) : put(std::nullopt);
  }

  /// With every field, nulls too: some clients read them by position.
  template <Composite T>
  void put(const T& composite) {
    describe(T::descriptor);
    if constexpr (std::is_empty_v<T>) {
      begin(Code::List0);
    } else {
      list([&] {
        boost::pfr::for_each_field(composite, [this](const auto& it) { this->put(it); });
      });
    }
  }

  template <typename Key, typename T>
  void entry(const Key& key, const T& value) {
    put(key);
    put(value);
  }

  /// Applies to the next value.
  void describe(Descriptor descriptor);
  /// Starts a binary, a string or a symbol, whose bytes the caller appends. `code` is the narrow or
  /// the wide one, and is widened if it must be.
  void begin_sized(Code code, std::size_t size);
  /// Adds what another writer has put, as `count` elements.
  void splice(ByteView encoded, std::uint32_t count);
  /// Of the values that have been put in the open list or map, or outside any.
  [[nodiscard]] std::uint32_t count() const { return count_; }

  template <typename Fill>
  void list(const Fill& fill) {
    compound(Code::List32, fill);
  }
  template <typename Fill>
  void map(const Fill& fill) {
    compound(Code::Map32, fill);
  }

 private:
  void begin(Code code) {
    ++count_;
    out_.put(static_cast<std::uint8_t>(code));
  }

  template <std::integral T>
  void fixed(Code code, T number) {
    begin(code);
    out_.put(number);
  }

  void sized(Code code, ByteView bytes) {
    begin_sized(code, bytes.size());
    out_.append(bytes);
  }

  template <typename Fill>
  void compound(Code code, const Fill& fill) {
    begin(code);
    const std::size_t start = out_.size();
    out_.extend(8);
    const std::uint32_t outer_count = std::exchange(count_, 0);
    fill();
    store_big_endian(out_.data() + start, static_cast<std::uint32_t>(out_.size() - start - 4));
    store_big_endian(out_.data() + start + 4, std::exchange(count_, outer_count));
  }

  template <typename T, typename Append>
  void array(Code code, const std::vector<T>& elements, Append append);

  Buffer& out_;
  std::uint32_t count_ = 0;
};

/// What `fill(Writer&)` puts.
template <typename Fill>
[[nodiscard]] std::string written(const Fill& fill) {
  Buffer out;
  Writer writer(out);
  fill(writer);
  return std::string(out.view());
}

template <typename T>
[[nodiscard]] std::string encode(const T& value) {
  return written([&value](Writer& writer) { writer.put(value); });
}

/// The map whose entries `fill(Writer&)` puts.
template <typename Fill>
[[nodiscard]] std::string encode_map(const Fill& fill) {
  return written([&fill](Writer& writer) { writer.map([&] { fill(writer); }); });
}

}  // namespace koine::amqp10
