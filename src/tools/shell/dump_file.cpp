#include "tools/shell/dump_file.h"

#include <fmt/core.h>

#include <charconv>

#include "tools/shell/text.h"
#include "wire/bmq/properties.h"

namespace koine::shell {
namespace {

/// Reads a row such as `    16:   000A1800 000B     |......|`.
bool append_row(std::string_view row, std::string& bytes) {
  const std::size_t colon = row.find(':');
  if (colon == std::string_view::npos) return false;
  row = row.substr(colon + 1);
  for (row = trimmed(row.substr(0, row.find('|'))); !row.empty(); row = trimmed(row.substr(2))) {
    std::uint8_t byte = 0;
    if (row.size() < 2) return false;
    if (std::from_chars(row.data(), row.data() + 2, byte, 16).ptr != row.data() + 2) return false;
    bytes += static_cast<char>(byte);
  }
  return true;
}

}  // namespace

Result<DumpedMessage> parse_dump(std::string_view text) {
  DumpedMessage message;
  std::string* section = nullptr;
  std::size_t number = 0;
  for (const std::string_view untrimmed : split(text, '\n')) {
    ++number;
    const std::string_view line = trimmed(untrimmed);
    if (line == "Message Properties hexdump:") {
      section = &message.properties;
    } else if (line == "Message Payload:" || line == "Application Data:") {
      section = &message.payload;
    } else if (section && !line.empty() && !append_row(line, *section)) {
      return Failure{fmt::format("line {} is not a row of a hex dump", number)};
    }
  }
  if (section != &message.payload) {
    return Failure{"'Message Payload:' or 'Application Data:' is expected"};
  }
  if (!message.properties.empty()) {
    const auto read = bmq::Properties::parse(message.properties, bmq::PropertyStyle::New);
    if (!read || read->size() != message.properties.size()) {
      return Failure{"its properties are damaged"};
    }
  }
  return message;
}

}  // namespace koine::shell
