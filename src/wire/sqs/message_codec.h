#pragma once

#include <functional>

#include "base/buffer.h"
#include "message/codec.h"
#include "wire/sqs/attributes.h"

namespace koine::sqs {

[[nodiscard]] const Codec& codec();

/// A number stays text unless it would be written back the same, so that no digit is lost.
[[nodiscard]] Value value_of(const Attribute& attribute);

/// Packs the attributes that stand for a message from another door: the mark of its body if it
/// needs one, then the headers and properties that are wanted, as far as there is room.
void pack_attributes_of(Buffer& out, const Message& message,
                        const std::function<bool(std::string_view name)>& is_wanted);

}  // namespace koine::sqs
