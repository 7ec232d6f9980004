#include "wire/sqs/attributes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "base/base64.h"
#include "wire/sqs/characters.h"

namespace koine::sqs {
namespace {

constexpr std::size_t attribute_name_size_max = 256;

bool is_attribute_type(std::string_view type) {
  const std::string_view base = type.substr(0, type.find('.'));
  return (base == "String" || base == "Number" || base == "Binary") &&
         type.size() <= attribute_name_size_max && is_carriable(type);
}

bool has_reserved_prefix(std::string_view name) {
  std::string prefix(name.substr(0, name.find('.') + 1));
  for (char& letter : prefix) letter |= 'a' - 'A';
  return prefix == "aws." || prefix == "amazon.";
}

Fault bad_attribute(std::string_view name, std::string_view complaint) {
  return {FaultKind::InvalidParameterValue,
          fmt::format("The message attribute '{}' {}", excerpt(name), complaint)};
}

/// Gives its size.
OrFault<std::size_t> pack_entry(Buffer& out, const Node& entry) {
  Attribute attribute{entry.name, entry.text_of("DataType")};
  if (!is_attribute_name(entry.name)) {
    return Fault{FaultKind::InvalidParameterValue,
                 fmt::format("The message attribute name '{}' is invalid. It may have 256 letters, "
                             "digits, '_', '-' and '.', with no '.' first, last or twice in a row, "
                             "and may not start with 'AWS.' or 'Amazon.'.",
                             excerpt(entry.name))};
  }
  if (!is_attribute_type(attribute.type)) {
    return bad_attribute(entry.name,
                         "has an invalid message attribute type, the set of supported type "
                         "prefixes is Binary, Number, and String.");
  }
  std::optional<std::string> bytes;
  if (attribute.is_binary()) {
    bytes = decode_base64(entry.text_of("BinaryValue"));
    if (!bytes) return bad_attribute(entry.name, "has a BinaryValue that is not base64.");
  }
  attribute.value = bytes ? *bytes : entry.text_of("StringValue");
  if (attribute.value.empty()) {
    return bad_attribute(entry.name, "must contain a non-empty value of its type.");
  }
  if (attribute.is_number() && !is_number(attribute.value)) {
    return bad_attribute(entry.name, "has a value that cannot be cast to a number.");
  }
  if (!bytes && !is_carriable(attribute.value)) {
    return bad_attribute(entry.name, "has a character that is not allowed.");
  }
  pack(out, attribute);
  return attribute.name.size() + attribute.type.size() + attribute.value.size();
}

}  // namespace

void pack(Buffer& out, const Attribute& attribute) {
  const auto put_with_length = [&out](ByteView bytes) {
    out.put(static_cast<std::uint32_t>(bytes.size()));
    out.append(bytes);
  };
  put_with_length(attribute.name);
  put_with_length(attribute.type);
  out.put<std::uint8_t>(attribute.is_binary() ? 2 : 1);
  put_with_length(attribute.value);
}

std::optional<Attribute> PackedAttributes::next() {
  Attribute attribute;
  attribute.name = reader_.take(reader_.get<std::uint32_t>());
  attribute.type = reader_.take(reader_.get<std::uint32_t>());
  reader_.take(1);
  attribute.value = reader_.take(reader_.get<std::uint32_t>());
  return reader_.ok() ? std::optional(attribute) : std::nullopt;
}

std::optional<Attribute> find_attribute(ByteView packed, std::string_view name) {
  PackedAttributes attributes(packed);
  std::optional<Attribute> attribute = attributes.next();
  while (attribute && attribute->name != name) attribute = attributes.next();
  return attribute;
}

OrFault<std::size_t> pack_checked(Buffer& out, std::span<const Node> entries) {
  if (entries.size() > attribute_count_max) {
    return Fault{FaultKind::InvalidParameterValue,
                 fmt::format("Number of message attributes [{}] exceeds the allowed maximum [{}].",
                             entries.size(), attribute_count_max)};
  }
  std::array<const Node*, attribute_count_max> sorted{};
  // By insertion, as there are so few.
  for (std::size_t count = 0; count < entries.size(); ++count) {
    sorted[count] = &entries[count];
    for (std::size_t at = count; at > 0 && sorted[at]->name < sorted[at - 1]->name; --at) {
      std::swap(sorted[at], sorted[at - 1]);
    }
  }
  std::size_t size = 0;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    if (index > 0 && sorted[index]->name == sorted[index - 1]->name) {
      return bad_attribute(sorted[index]->name, "is given twice.");
    }
    const OrFault<std::size_t> added = pack_entry(out, *sorted[index]);
    KOINE_TRY(added);
    size += *added;
  }
  return size;
}

bool is_attribute_name(std::string_view name) {
  return is_identifier(name, attribute_name_size_max, ".") && !name.starts_with('.') &&
         !name.ends_with('.') && name.find("..") == std::string_view::npos &&
         !has_reserved_prefix(name);
}

bool is_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double number = 0;
  const char* const last = text.data() + text.size();
  const auto [end, error] = std::from_chars(text.data(), last, number);
  return error == std::errc() && end == last && std::abs(number) <= 1e126;
}

}  // namespace koine::sqs
