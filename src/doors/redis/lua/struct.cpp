#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <string>

#include "doors/redis/lua/budget.h"
#include "doors/redis/lua/libraries.h"

namespace koine::redis::lua {
namespace {

struct StructField {
  char code;
  /// Zero for `s` and `c0`, whose size depends on the value.
  std::size_t size;

  [[nodiscard]] bool is_text() const { return code == 'c' || code == 's'; }
  [[nodiscard]] bool is_signed() const { return code >= 'a'; }
};

/// Reads the format that is the first argument of each function.
class StructFormat {
 public:
  explicit StructFormat(lua_State* state) : state_(state), rest_(luaL_checkstring(state, 1)) {}

  std::optional<StructField> next() {
    while (!rest_.empty()) {
      Budget::of(state_).check_time(state_);
      const char code = rest_.front();
      rest_.remove_prefix(1);
      if (code == '<' || code == '>') {
        is_big_endian_ = code == '>';
      } else if (code == '!') {
        alignment_ = read_size(8);
        if (!std::has_single_bit(alignment_))
          fail(state_, fmt::format("alignment {} is not a power of 2", alignment_));
      } else if (code != ' ') {
        return StructField{code, size_of(code)};
      }
    }
    return std::nullopt;
  }

  [[nodiscard]] std::size_t padding(StructField field, std::size_t at) const {
    if (field.is_text() || field.size == 0) return 0;
    const std::size_t mask = std::min(field.size, alignment_) - 1;
    return (mask + 1 - (at & mask)) & mask;
  }

  /// Where the byte of that significance goes.
  [[nodiscard]] std::size_t place_of(std::size_t byte, StructField field) const {
    return is_big_endian_ ? field.size - 1 - byte : byte;
  }

 private:
  std::size_t read_size(std::size_t otherwise) {
    const auto has_digit = [&] { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; };
    if (!has_digit()) return otherwise;
    std::size_t size = 0;
    for (; has_digit(); rest_.remove_prefix(1)) {
      size = size * 10 + (rest_[0] - '0');
      if (size > INT32_MAX) fail(state_, "integral size overflow");
    }
    return size;
  }

  std::size_t size_of(char code) {
    const auto is_one_of = [&](std::string_view codes) {
      return codes.find(code) != std::string_view::npos;
    };
    if (code == 's') return 0;
    if (code == 'c') return read_size(1);
    if (is_one_of("bBx")) return 1;
    if (is_one_of("hH")) return 2;
    if (code == 'f') return 4;
    if (is_one_of("lLTd")) return 8;
    if (!is_one_of("iI"))
      luaL_argerror(state_, 1, fmt::format("invalid format option '{}'", code).c_str());
    const std::size_t size = read_size(4);
    if (size > 32) fail(state_, fmt::format("integral size {} is larger than limit of 32", size));
    return size;
  }

  lua_State* state_;
  std::string_view rest_;
  bool is_big_endian_ = std::endian::native == std::endian::big;
  std::size_t alignment_ = 1;
};

std::uint64_t bits_of(double number, StructField field) {
  if (field.code == 'd') return std::bit_cast<std::uint64_t>(number);
  if (field.code == 'f') return std::bit_cast<std::uint32_t>(static_cast<float>(number));
  if (number >= 0 && number < 0x1p64) return static_cast<std::uint64_t>(number);
  return truncated(number);
}

double number_of(std::uint64_t bits, StructField field) {
  if (field.code == 'd') return std::bit_cast<double>(bits);
  if (field.code == 'f') return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  if (!field.is_signed() || field.size == 0) return static_cast<double>(bits);
  const std::size_t unused = 64 - 8 * std::min<std::size_t>(field.size, 8);
  return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
}

int struct_pack(lua_State* state) {
  StructFormat format(state);
  std::string out;
  int argument = 1;
  while (const std::optional<StructField> field = format.next()) {
    Budget::of(state).check_room(state, out.size());
    out.append(format.padding(*field, out.size()), '\0');
    if (field->is_text()) {
      const std::string_view text = text_argument(state, ++argument);
      luaL_argcheck(state, text.size() >= field->size, argument + 1, "string too short");
      out += field->size == 0 ? text : text.substr(0, field->size);
      if (field->code == 's') out += '\0';
      continue;
    }
    const std::size_t start = out.size();
    out.append(field->size, '\0');
    if (field->code == 'x') continue;
    std::uint64_t bits = bits_of(luaL_checknumber(state, ++argument), *field);
    for (std::size_t i = 0; i < field->size; ++i, bits >>= 8)
      out[start + format.place_of(i, *field)] = static_cast<char>(bits);
  }
  push_text(state, out);
  return 1;
}

/// Pushes one field from the start of `rest`, and gives the bytes that it took.
std::size_t unpack_field(lua_State* state, const StructFormat& format, StructField field,
                         std::string_view rest) {
  if (field.code == 's') {
    const std::size_t size = rest.find('\0');
    if (size == std::string_view::npos) fail(state, "unfinished string in data");
    push_text(state, rest.substr(0, size));
    return size + 1;
  }
  if (field.code == 'c' && field.size == 0) {
    if (lua_gettop(state) == 2 || lua_isnumber(state, -1) == 0)
      fail(state, "format 'c0' needs a previous size");
    field.size = truncated(lua_tonumber(state, -1));
    lua_pop(state, 1);
  }
  luaL_argcheck(state, field.size <= rest.size(), 2, "data string too short");
  if (field.code == 'c') {
    push_text(state, rest.substr(0, field.size));
  } else if (field.code != 'x') {
    std::uint64_t bits = 0;
    for (std::size_t i = field.size; i-- > 0;)
      bits = bits << 8 | static_cast<unsigned char>(rest[format.place_of(i, field)]);
    lua_pushnumber(state, number_of(bits, field));
  }
  return field.size;
}

int struct_unpack(lua_State* state) {
  StructFormat format(state);
  const std::string_view data = text_argument(state, 2);
  std::size_t at = luaL_optinteger(state, 3, 1);
  luaL_argcheck(state, at-- > 0, 3, "offset must be 1 or greater");
  lua_settop(state, 2);
  while (const std::optional<StructField> field = format.next()) {
    luaL_checkstack(state, 2, "too many results");
    at += format.padding(*field, at);
    luaL_argcheck(state, at <= data.size(), 2, "data string too short");
    at += unpack_field(state, format, *field, data.substr(at));
  }
  push_size(state, at + 1);
  return lua_gettop(state) - 2;
}

int struct_size(lua_State* state) {
  StructFormat format(state);
  std::size_t size = 0;
  while (const std::optional<StructField> field = format.next()) {
    luaL_argcheck(state, field->code != 's', 1, "option 's' has no fixed size");
    luaL_argcheck(state, field->code != 'c' || field->size > 0, 1, "option 'c0' has no fixed size");
    size += format.padding(*field, size) + field->size;
  }
  push_size(state, size);
  return 1;
}

}  // namespace

void push_struct(lua_State* state) {
  lua_newtable(state);
  add_functions(state, {{"pack", struct_pack}, {"unpack", struct_unpack}, {"size", struct_size}});
}

}  // namespace koine::redis::lua
