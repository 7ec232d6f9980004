#pragma once

#include "envelope/binding.h"

// An envelope that comes in as one broker's and leaves as another's.

namespace koine::envelope {

/// Where JMS looks for a message's type over AMQP 1.0.
inline constexpr std::string_view jms_type_annotation = "x-opt-jms-type";

/// Its version, attempts and route, under whichever binding it has.
[[nodiscard]] Labels labels_of_any_binding(const Message& message);

/// If the message is a Redis element in a header frame, gives it the frame's headers and body,
/// which `storage` then holds.
void unwrap_frame(Message& message, Format origin, std::string& storage);

/// Gives an envelope the binding `to`, in place of any that it has. Its version, attempts and free
/// headers are translated, not taken from the body. Says whether it is an envelope: of any other
/// message only a version header is translated.
bool rebind(Message& message, Binding to);

/// Both, for a message that leaves by another door than it came in by.
inline bool cross(Message& message, Format origin, Binding to, std::string& storage) {
  unwrap_frame(message, origin, storage);
  return rebind(message, to);
}

}  // namespace koine::envelope
