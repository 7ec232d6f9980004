#pragma once

#include "message/property.h"
#include "message/value.h"
#include "wire/amqp10/item.h"
#include "wire/amqp10/writer.h"

// Between AMQP 1.0's values and the neutral ones.
namespace koine::amqp10 {

/// Converts values, up to a number of them in all: arrays can hold far more than they take bytes.
class ValueReader {
 public:
  static constexpr std::size_t count_max = 65'536;

  /// A descriptor is dropped. Nothing for a decimal, or past a limit; in a list that is a null.
  [[nodiscard]] std::optional<Value> read(const Item& item) { return read(item, 1); }
  /// The entries of a map whose keys are text.
  [[nodiscard]] Table read_table(const Item& map) { return read_table(map, 1); }

 private:
  std::optional<Value> read(const Item& item, int depth);
  Array read_array(const Item& item, int depth);
  Table read_table(const Item& map, int depth);

  std::size_t count_ = 0;
};

[[nodiscard]] Property to_property(const Item& item);

/// Text that is not UTF-8 becomes a binary, and a decimal a double.
void put_value(Writer& writer, const Value& value);
/// Puts the entries of a map. A name counts once, and only if it is UTF-8.
void put_entries(Writer& writer, const Table& table);

/// As in `123e4567-e89b-12d3-a456-426614174000`.
[[nodiscard]] std::string to_string(const Uuid& uuid);
/// Takes only what `to_string` gives.
[[nodiscard]] std::optional<Uuid> parse_uuid(std::string_view text);

}  // namespace koine::amqp10
