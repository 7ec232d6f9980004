#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/buffer.h"
#include "message/value.h"

namespace koine::bmq {

inline constexpr std::size_t property_count_max = 255;
inline constexpr std::size_t property_name_size_max = 4095;
/// Of all the properties of a message, as they are encoded.
inline constexpr std::size_t properties_size_max = mebibyte;

enum class PropertyType : std::uint8_t { Bool = 1, Char, Short, Int32, Int64, String, Binary };

/// An old property's header holds its value's length, and a new one's the offset of its name.
enum class PropertyStyle : std::uint8_t { Old, New };

/// "INT32" and so on.
[[nodiscard]] std::string_view name_of(PropertyType type);

/// One property. Its views are borrowed.
struct PropertyView {
  std::string_view name;
  PropertyType type{};
  ByteView bytes;

  /// Requires: it is neither a string nor binary.
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] Value value() const;
};

/// The properties of one message, read in place. A default one has none.
class Properties {
 public:
  /// Reads the area at the front of `input`, which may hold any bytes at all. Never allocates.
  [[nodiscard]] static std::optional<Properties> parse(ByteView input, PropertyStyle style);

  [[nodiscard]] std::size_t count() const { return count_; }
  void for_each(auto visit) const {
    for (std::size_t index = 0, start = 0; index < count_; ++index) visit(take(index, start));
  }
  [[nodiscard]] std::optional<PropertyView> find(std::string_view name) const;
  /// Clients cannot read such properties.
  [[nodiscard]] bool repeats_a_name() const;
  [[nodiscard]] Table to_table() const;

  /// How much of the input they took.
  [[nodiscard]] std::size_t size() const { return area_.size(); }
  /// Appends nothing if there are none.
  void write(Buffer& out, PropertyStyle style) const;

 private:
  struct Slot {
    PropertyType type{};
    std::size_t length_or_offset = 0;
    std::size_t name_size = 0;
  };

  [[nodiscard]] Slot slot(std::size_t index) const;
  /// Moves `start` on to the next property.
  [[nodiscard]] PropertyView take(std::size_t index, std::size_t& start) const;
  [[nodiscard]] std::size_t end_of(std::size_t index, std::size_t start) const;
  [[nodiscard]] bool is_sound() const;

  ByteView area_;
  ByteView slots_;
  /// Names and values, without the padding.
  ByteView data_;
  std::size_t count_ = 0;
  std::size_t slot_size_ = 0;
  PropertyStyle style_ = PropertyStyle::New;
};

/// Whether clients take `name` as that of a property.
[[nodiscard]] bool is_property_name(std::string_view name);

/// Appends what it can of `table`, or nothing if that is none. A value with no type of its own
/// becomes a wider integer or a string. Left out are nulls, arrays, tables, names that are
/// repeated or not valid, and whatever would pass a limit.
void write_properties(Buffer& out, const Table& table, PropertyStyle style);

}  // namespace koine::bmq
