#include <array>
#include <bit>

#include "doors/redis/collection.h"
#include "wire/resp/numbers.h"

namespace koine::redis {
namespace {

__extension__ using Wide = __int128;

enum class BitOverflow : std::uint8_t { Wrap, Saturate, Fail };

/// One GET, SET or INCRBY of BITFIELD. Bit 0 is the highest of the first byte.
struct BitField {
  enum class Action : std::uint8_t { Get, Set, Add };

  Action action = Action::Get;
  bool is_signed = false;
  unsigned width = 1;
  std::uint64_t offset = 0;
  std::int64_t operand = 0;
  BitOverflow overflow = BitOverflow::Wrap;

  [[nodiscard]] Wide min() const { return is_signed ? -(Wide{1} << (width - 1)) : 0; }
  [[nodiscard]] Wide max() const { return min() + (Wide{1} << width) - 1; }
  [[nodiscard]] std::int64_t wrapped(Wide value) const {
    return static_cast<std::int64_t>(((value - min()) & ((Wide{1} << width) - 1)) + min());
  }
};

bool bit_at(ByteView bytes, std::uint64_t offset) {
  return offset / 8 < bytes.size() && (bytes[offset / 8] & (0x80 >> (offset % 8))) != 0;
}

std::int64_t read_field(ByteView bytes, const BitField& field) {
  Wide value = 0;
  for (unsigned bit = 0; bit < field.width; ++bit) {
    value = (2 * value) + (bit_at(bytes, field.offset + bit) ? 1 : 0);
  }
  return field.wrapped(value);
}

Outcome write_field(Call& call, ByteView bytes, const BitField& field, std::int64_t value) {
  const std::uint64_t first = field.offset / 8;
  const std::size_t size = ((field.offset + field.width - 1) / 8) - first + 1;
  std::string patch(bytes.substr(std::min(first, bytes.size()), size));
  patch.resize(size);
  for (unsigned bit = 0; bit < field.width; ++bit) {
    const std::uint64_t place = (field.offset % 8) + bit;
    const int mask = 0x80 >> (place % 8);
    const bool is_set = ((value >> (field.width - 1 - bit)) & 1) != 0;
    patch[place / 8] = static_cast<char>((patch[place / 8] & ~mask) | (is_set ? mask : 0));
  }
  if (bytes.substr(std::min(first, bytes.size()), size) == patch) return {};
  return call.change(call[1], keys::StringPatched{first, patch});
}

Outcome run_field(Call& call, const BitField& field) {
  const auto string = call.find<keys::String>(call[1]);
  KOINE_TRY(string);
  const ByteView bytes = *string != nullptr ? ByteView(**string) : "";
  const std::int64_t old = read_field(bytes, field);
  if (field.action == BitField::Action::Get) {
    call.reply().integer(old);
    return {};
  }
  const bool adds = field.action == BitField::Action::Add;
  Wide wanted = adds ? Wide{old} + field.operand : field.operand;
  if (!adds && !field.is_signed) wanted = static_cast<std::uint64_t>(field.operand);
  const Wide nearest = std::clamp(wanted, field.min(), field.max());
  if (nearest != wanted && field.overflow == BitOverflow::Fail) {
    call.reply().null();
    // The string grows all the same.
    return write_field(call, bytes, field, old);
  }
  const std::int64_t value = field.wrapped(field.overflow == BitOverflow::Wrap ? wanted : nearest);
  call.reply().integer(adds ? value : old);
  return write_field(call, bytes, field, value);
}

/// With a `width`, it may be `#` and a number of fields.
Parsed<std::uint64_t> bit_offset_argument(Call& call, ByteView word, unsigned width) {
  const bool counts_fields = width > 0 && word.starts_with('#');
  const auto count = resp::to_integer(word.substr(counts_fields ? 1 : 0));
  const Wide offset = Wide{count.value_or(-1)} * (counts_fields ? width : 1);
  if (offset < 0 || offset / 8 >= call.string_size_max()) {
    return Refusal("ERR bit offset is not an integer or out of range");
  }
  return static_cast<std::uint64_t>(offset);
}

/// Requires: `words` has the type, the offset and any operand.
Outcome read_operands(Call& call, Arguments words, BitField& field) {
  field.is_signed = words[0].starts_with('i');
  const auto width = field.is_signed || words[0].starts_with('u')
                         ? resp::to_integer(words[0].substr(1))
                         : std::nullopt;
  if (!width || *width < 1 || *width > (field.is_signed ? 64 : 63)) {
    return Refusal(
        "ERR Invalid bitfield type. Use something like i16 u8. Note that u64 is not supported but "
        "i64 is.");
  }
  field.width = static_cast<unsigned>(*width);
  const auto offset = bit_offset_argument(call, words[1], field.width);
  KOINE_TRY(offset);
  field.offset = *offset;
  if (field.action == BitField::Action::Get) return {};
  const auto operand = integer_argument(words[2]);
  KOINE_TRY(operand);
  field.operand = *operand;
  return {};
}

Parsed<BitOverflow> overflow_argument(ByteView word) {
  if (is_word(word, "wrap")) return BitOverflow::Wrap;
  if (is_word(word, "sat")) return BitOverflow::Saturate;
  if (is_word(word, "fail")) return BitOverflow::Fail;
  return Refusal("ERR Invalid OVERFLOW type specified");
}

Parsed<std::vector<BitField>> read_fields(Call& call) {
  // Each write is a record that repeats the key's name.
  constexpr std::size_t field_count_max = 4096;
  std::vector<BitField> fields;
  BitField field;
  for (Arguments rest = call.from(2); !rest.empty();) {
    if (is_word(rest[0], "overflow") && rest.size() >= 2) {
      const auto overflow = overflow_argument(rest[1]);
      KOINE_TRY(overflow);
      field.overflow = *overflow;
      rest = rest.subspan(2);
      continue;
    }
    const bool gets = is_word(rest[0], "get");
    const bool sets = is_word(rest[0], "set");
    const std::size_t size = gets ? 3 : 4;
    if (rest.size() < size || !(gets || sets || is_word(rest[0], "incrby"))) return syntax_error();
    if (fields.size() == field_count_max) return Refusal("ERR too many fields");
    field.action = sets ? BitField::Action::Set : BitField::Action::Add;
    if (gets) field.action = BitField::Action::Get;
    KOINE_TRY(read_operands(call, rest.subspan(1), field));
    fields.push_back(field);
    rest = rest.subspan(size);
  }
  return fields;
}

Outcome bitfield(Call& call) {
  const auto fields = read_fields(call);
  KOINE_TRY(fields);
  if (!call.command().has(flag::writes) && std::ranges::any_of(*fields, [](const BitField& it) {
        return it.action != BitField::Action::Get;
      })) {
    return Refusal("ERR BITFIELD_RO only supports the GET subcommand");
  }
  KOINE_TRY(call.find<keys::String>(call[1]));
  call.reply().array(fields->size());
  for (const BitField& field : *fields) KOINE_TRY(run_field(call, field));
  return {};
}

Outcome getbit(Call& call) {
  const auto offset = bit_offset_argument(call, call[2], 0);
  KOINE_TRY(offset);
  return run_field(call, {.offset = *offset});
}

Outcome setbit(Call& call) {
  const auto offset = bit_offset_argument(call, call[2], 0);
  KOINE_TRY(offset);
  if (call[3] != "0" && call[3] != "1") return Refusal("ERR bit is not an integer or out of range");
  return run_field(
      call,
      {.action = BitField::Action::Set, .offset = *offset, .operand = call[3] == "1" ? 1 : 0});
}

std::uint64_t count_bits(ByteView bytes, Slice bits) {
  std::uint64_t count = 0;
  for (std::uint64_t place = bits.first; place < bits.first + bits.count;) {
    if (place % 8 == 0 && place + 64 <= bits.first + bits.count) {
      count += std::popcount(load_big_endian<std::uint64_t>(bytes.data() + (place / 8)));
      place += 64;
    } else {
      count += bit_at(bytes, place++) ? 1 : 0;
    }
  }
  return count;
}

Outcome bitcount(Call& call) {
  const auto string = call.find<keys::String>(call[1]);
  KOINE_TRY(string);
  Slice bits{0, 8 * size_of(*string)};
  if (*string != nullptr && call.size() > 2) {
    if (call.size() != 4 && call.size() != 5) return syntax_error();
    const auto start = integer_argument(call[2]);
    KOINE_TRY(start);
    const auto stop = integer_argument(call[3]);
    KOINE_TRY(stop);
    const std::uint64_t unit = call.size() == 5 && is_word(call[4], "bit") ? 1 : 8;
    if (call.size() == 5 && unit == 8 && !is_word(call[4], "byte")) return syntax_error();
    const Slice units = string_slice_of(*start, *stop, bits.count / unit);
    bits = {unit * units.first, unit * units.count};
  }
  call.reply().integer(*string != nullptr ? count_bits(**string, bits) : 0);
  return {};
}

}  // namespace

Family bit_commands() {
  static constexpr std::array commands{
      Command{"bitfield", -2, flag::reads | flag::fills, one_key, bitfield},
      Command{"bitfield_ro", -2, flag::reads, one_key, bitfield},
      Command{"getbit", 3, flag::reads, one_key, getbit},
      Command{"setbit", 4, flag::reads | flag::fills, one_key, setbit},
      Command{"bitcount", -2, flag::reads, one_key, bitcount},
  };
  return commands;
}

}  // namespace koine::redis
