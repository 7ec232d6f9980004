#pragma once

#include "base/buffer.h"
#include "base/byte_reader.h"
#include "wire/sqs/node.h"

namespace koine::sqs {

inline constexpr std::size_t attribute_count_max = 10;

/// A message attribute. Its views are borrowed.
struct Attribute {
  std::string_view name;
  /// `String`, `Number` or `Binary`, perhaps with a dot and a label of the sender's.
  std::string_view type;
  /// Binary values are not in base64 here.
  ByteView value;

  [[nodiscard]] bool is_binary() const { return type.starts_with("Binary"); }
  [[nodiscard]] bool is_number() const { return type.starts_with("Number"); }
};

// Attributes are *packed* as SQS defines for their MD5: in the order of their names, each with its
// lengths. They are stored so too.

void pack(Buffer& out, const Attribute& attribute);

class PackedAttributes {
 public:
  explicit PackedAttributes(ByteView packed) : reader_(packed) {}

  /// Nothing at the end, or where the bytes are not an attribute.
  [[nodiscard]] std::optional<Attribute> next();

 private:
  ByteReader reader_;
};

[[nodiscard]] std::optional<Attribute> find_attribute(ByteView packed, std::string_view name);

/// Checks the entries of a request's map, and packs them. Gives what they add to a message's size.
[[nodiscard]] OrFault<std::size_t> pack_checked(Buffer& out, std::span<const Node> entries);

[[nodiscard]] bool is_attribute_name(std::string_view name);
/// Whether SQS takes it as the value of a `Number`.
[[nodiscard]] bool is_number(std::string_view text);

}  // namespace koine::sqs
