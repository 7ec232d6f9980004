#pragma once

#include <optional>

#include "base/time.h"
#include "wire/amqp10/types.h"

namespace koine::amqp10 {

/// A view of one encoded value. Only its extent has been checked: what it holds is read when that
/// is asked for, so nothing here allocates or recurses. A default one is null.
struct Item {
  Code code = Code::Null;
  /// What follows the code and the size.
  ByteView data;
  /// Its descriptors, each with the zero before it.
  ByteView descriptors;
  /// All of it. Empty for an element of an array, which has no code of its own.
  ByteView whole;

  /// Null if it is malformed.
  [[nodiscard]] static Item of(Encoded encoded);

  [[nodiscard]] bool is_null() const { return code == Code::Null; }
  [[nodiscard]] bool is_list() const {
    return code == Code::List32 || code == Code::List8 || code == Code::List0;
  }
  [[nodiscard]] bool is_map() const { return code == Code::Map32 || code == Code::Map8; }
  [[nodiscard]] bool is_array() const { return code == Code::Array32 || code == Code::Array8; }
  [[nodiscard]] bool is_string() const { return code == Code::String8 || code == Code::String32; }
  [[nodiscard]] bool is_binary() const { return code == Code::Binary8 || code == Code::Binary32; }
  [[nodiscard]] Encoded encoded() const {
    return {is_null() && descriptors.empty() ? ByteView() : whole};
  }
  [[nodiscard]] Descriptor descriptor() const;
  /// Empty unless it is described by a symbol.
  [[nodiscard]] std::string_view descriptor_name() const;

  // Each gives nothing for a value of another type.

  [[nodiscard]] std::optional<bool> as_bool() const;
  /// These two take an integer of any width and sign, if it fits.
  [[nodiscard]] std::optional<std::uint64_t> as_unsigned() const;
  [[nodiscard]] std::optional<std::int64_t> as_signed() const;
  /// Clients often give a number of milliseconds instead of a timestamp.
  [[nodiscard]] std::optional<WallTime> as_time() const;
  /// A string or a symbol.
  [[nodiscard]] std::optional<std::string_view> as_text() const;
  [[nodiscard]] std::optional<Uuid> as_uuid() const;

  /// In a map, the value of the first key with that text. Null if there is none.
  [[nodiscard]] Item find(std::string_view key) const;
  /// Whether it is that symbol, or an array or a list that has it.
  [[nodiscard]] bool includes(std::string_view symbol) const;
};

/// Removes the first value of `rest`. False if that is malformed or cut short.
[[nodiscard]] bool take_item(ByteView& rest, Item& item);

/// Walks a list or an array, or the keys and values of a map. Any other value has none.
class Elements {
 public:
  /// Elements that take no room cost a client nothing, so an array may have only this many.
  static constexpr std::uint32_t weightless_count_max = 1024;

  explicit Elements(const Item& item);

  /// False at the end, and at a malformed element.
  [[nodiscard]] bool next(Item& element);
  [[nodiscard]] bool next(Item& key, Item& value) { return next(key) && next(value); }
  [[nodiscard]] std::uint32_t remaining() const { return remaining_; }
  [[nodiscard]] bool has_failed() const { return has_failed_; }

 private:
  ByteView rest_;
  std::uint32_t remaining_ = 0;
  bool has_failed_ = false;
  /// For an array: the code and the descriptors that its elements share.
  std::optional<Item> model_;
};

}  // namespace koine::amqp10
