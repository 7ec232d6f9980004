#pragma once

#include "message/codec.h"
#include "wire/bmq/guid.h"
#include "wire/bmq/properties.h"

namespace koine::bmq {

/// Reads `Format::Bmq`, whose head is the GUID and then any properties in the new style. Its body
/// is never compressed.
[[nodiscard]] const Codec& codec();

struct StoredHead {
  Guid guid{};
  Properties properties;
};

void write_stored_head(Buffer& out, const StoredHead& head);
/// The result points into `head`.
[[nodiscard]] std::optional<StoredHead> parse_stored_head(ByteView head);

/// The properties that show a message from another door, for `write_properties`.
[[nodiscard]] Table properties_of(Message message);

}  // namespace koine::bmq
