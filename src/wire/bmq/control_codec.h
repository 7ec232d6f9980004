#pragma once

#include "wire/bmq/control.h"
#include "wire/bmq/event.h"

namespace koine::bmq {

/// Of a control event.
inline constexpr std::size_t control_size_max = mebibyte;
/// How deeply a control message may nest, counting the fields that are skipped.
inline constexpr int control_depth_max = 32;

/// All that this code can speak, for `ClientIdentity::features`.
inline constexpr std::string_view all_features =
    "PROTOCOL_ENCODING:BER,JSON;MPS:MESSAGE_PROPERTIES_EX;SUBSCRIPTIONS:CONFIGURE_STREAM";

/// `features` reads `NAME:value,value;NAME:value`.
[[nodiscard]] bool has_feature(std::string_view features, std::string_view name,
                               std::string_view value);

// These read a control event, whose body may hold any bytes at all. Unknown fields are skipped, and
// absent ones keep their defaults.
[[nodiscard]] std::optional<Negotiation> parse_negotiation(const Event& event);
[[nodiscard]] std::optional<Control> parse_control(const Event& event);

// Each appends a whole event.
void write_negotiation(Buffer& out, Encoding encoding, const Negotiation& negotiation);
void write_control(Buffer& out, Encoding encoding, const Control& control);

}  // namespace koine::bmq
