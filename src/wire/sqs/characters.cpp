#include "wire/sqs/characters.h"

#include <boost/locale/utf.hpp>

#include <algorithm>

namespace koine::sqs {
namespace {

constexpr std::uint64_t each_byte = 0x0101'0101'0101'0101;

/// How many bytes at the start are printable ASCII and none of `Special`. Takes eight at a time.
template <char... Special>
std::size_t plain_prefix_size(ByteView bytes) {
  std::size_t size = 0;
  for (std::uint64_t word = 0; size + sizeof word <= bytes.size(); size += sizeof word) {
    std::memcpy(&word, bytes.data() + size, sizeof word);
    // A subtraction sets the top bit of a byte that is too low, or that is zero after the XOR.
    const std::uint64_t marks =
        ((word | (word - (each_byte * ' '))) | ... | ((word ^ (each_byte * Special)) - each_byte));
    if ((marks & (each_byte * 0x80)) != 0) break;
  }
  for (; size < bytes.size(); ++size) {
    const auto byte = static_cast<std::uint8_t>(bytes[size]);
    if (byte < ' ' || byte >= 0x80 || ((bytes[size] == Special) || ...)) break;
  }
  return size;
}

/// The size of the first character, or 0 if SQS does not carry it. Requires: there are bytes.
std::size_t carriable_size(ByteView bytes) {
  const auto* end = bytes.begin();
  const auto code = boost::locale::utf::utf_traits<char>::decode(end, bytes.end());
  const bool is_allowed = code == '\t' || code == '\n' || code == '\r' ||
                          (code >= ' ' && code <= 0xfffd) || (code >= 0x10000 && code <= 0x10ffff);
  return is_allowed ? end - bytes.begin() : 0;
}

/// `escape` gives nothing for a byte that stands for itself.
template <char... Special>
void append_escaped(Buffer& out, ByteView text, std::string_view (*escape)(char)) {
  while (true) {
    const std::size_t plain = plain_prefix_size<Special...>(text);
    out.append(text.substr(0, plain));
    text.remove_prefix(plain);
    if (text.empty()) return;
    const std::size_t size = carriable_size(text);
    const std::string_view escaped = size == 0 ? "\xef\xbf\xbd" : escape(text.front());
    out.append(escaped.empty() ? text.substr(0, size) : escaped);
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
}

std::string_view json_escape(char byte) {
  switch (byte) {
    case '"': return "\\\"";
    case '\\': return "\\\\";
    case '\t': return "\\t";
    case '\n': return "\\n";
    case '\r': return "\\r";
    default: return {};
  }
}

std::string_view xml_escape(char byte) {
  switch (byte) {
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '&': return "&amp;";
    case '"': return "&quot;";
    // A reader would turn a bare one into a line feed.
    case '\r': return "&#xD;";
    default: return {};
  }
}

}  // namespace

bool is_carriable(ByteView bytes) {
  while (true) {
    bytes.remove_prefix(plain_prefix_size<>(bytes));
    if (bytes.empty()) return true;
    const std::size_t size = carriable_size(bytes);
    if (size == 0) return false;
    bytes.remove_prefix(size);
  }
}

bool is_identifier(std::string_view text, std::size_t size_max, std::string_view also) {
  return !text.empty() && text.size() <= size_max && std::ranges::all_of(text, [also](char it) {
    return (it >= 'a' && it <= 'z') || (it >= 'A' && it <= 'Z') || (it >= '0' && it <= '9') ||
           it == '-' || it == '_' || also.find(it) != std::string_view::npos;
  });
}

void append_json_string(Buffer& out, ByteView text) {
  out.put('"');
  append_escaped<'"', '\\'>(out, text, json_escape);
  out.put('"');
}

void append_xml_text(Buffer& out, ByteView text) {
  append_escaped<'<', '>', '&', '"'>(out, text, xml_escape);
}

}  // namespace koine::sqs
