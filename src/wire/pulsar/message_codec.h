#pragma once

#include <deque>

#include "message/codec.h"
#include "wire/pulsar/metadata.h"

namespace koine::pulsar {

[[nodiscard]] const Codec& codec();

[[nodiscard]] bool is_sound_head(ByteView head);

/// Replaces the key, the properties and `is_null` of `metadata` with those of a message from any
/// door. What is not UTF-8 is left out, except a key. The views point into `texts`.
void describe(Metadata& metadata, Message message, std::deque<std::string>& texts);

}  // namespace koine::pulsar
