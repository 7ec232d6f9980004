#include "wire/stomp/writer.h"

#include <array>
#include <charconv>

namespace koine::stomp {
namespace {

bool is_plain(std::string_view text) {
  static constexpr auto special = [] {
    std::array<std::uint8_t, 256> table{};
    for (const unsigned char c : {'\0', '\n', '\r', ':', '\\'}) table[c] = 1;
    return table;
  }();
  // With no branch for each character, since nearly all text is plain.
  unsigned found = 0;
  for (const unsigned char c : text) found |= special[c];
  return found == 0;
}

bool can_carry(Version version, std::string_view name, std::string_view value) {
  using namespace std::string_view_literals;
  const bool has_escapes = version != Version::V10;
  return name.find_first_of(has_escapes ? "\0"sv : "\0\n\r:"sv) == std::string_view::npos &&
         value.find_first_of(has_escapes ? "\0"sv : "\0\n\r"sv) == std::string_view::npos;
}

std::string_view escape_of(char c, Version version) {
  if (c == '\n') return "\\n";
  if (c == ':') return "\\c";
  if (c == '\\') return "\\\\";
  if (c == '\r' && version == Version::V12) return "\\r";
  return {};
}

}  // namespace

FrameWriter::FrameWriter(Buffer& out, Version version, std::string_view command)
    : out_(out), version_(version) {
  out_.append(command);
  out_.put('\n');
}

bool FrameWriter::add(std::string_view name, std::string_view value) {
  const bool plain = is_plain(name) && is_plain(value);
  if (name.empty() || (!plain && !can_carry(version_, name, value))) return false;
  if (plain || version_ == Version::V10) {
    out_.append(name);
    out_.put(':');
    out_.append(value);
  } else {
    append_escaped(name);
    out_.put(':');
    append_escaped(value);
  }
  out_.put('\n');
  return true;
}

void FrameWriter::finish(ByteView body) {
  out_.reserve(body.size() + 2);
  out_.put('\n');
  out_.append(body);
  out_.put('\0');
}

void FrameWriter::finish_sized(ByteView body) {
  std::array<char, 20> digits{};
  const char* const end = std::to_chars(digits.begin(), digits.end(), body.size()).ptr;
  add("content-length", {digits.data(), end});
  finish(body);
}

void FrameWriter::append_escaped(std::string_view text) {
  for (const char c : text) {
    const std::string_view escape = escape_of(c, version_);
    if (escape.empty()) {
      out_.put(c);
    } else {
      out_.append(escape);
    }
  }
}

}  // namespace koine::stomp
