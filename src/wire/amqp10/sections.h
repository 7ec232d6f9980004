#pragma once

#include "base/result.h"
#include "wire/amqp10/composites.h"
#include "wire/amqp10/frame.h"

// A message is stored as a head and a body. If its body is one binary, string or null, the stored
// body is that value's bytes, and the head ends with what opens the section. Any other body is
// stored as its encoded sections. A footer is at the end of the head.
namespace koine::amqp10 {

/// The parts of a stored head. Those that it lacks are null or empty.
struct Sections {
  Item header;
  Item annotations;
  Item properties;
  Item application_properties;
  /// Empty if the body is still encoded.
  ByteView body_descriptor;
  Code body_code = Code::Null;
  ByteView footer;
  bool is_cut_short = false;

  /// Takes any bytes, and gives the sections that come before the first fault.
  [[nodiscard]] static Sections of(ByteView head);

  [[nodiscard]] bool has_encoded_body() const { return body_descriptor.empty(); }
  /// Writes what goes between the application properties and a stored body of this size.
  void open_body(Buffer& out, std::size_t size) const;
};

/// A message as a client sent it.
struct Incoming {
  /// The head is these two joined.
  ByteView front;
  ByteView footer;
  ByteView body;
  Header header;
  Item annotations;
  Properties properties;
  Item application_properties;
  /// The first section of the body.
  Item value;
};

/// Checks the order of the sections, and all that the broker itself will read.
[[nodiscard]] Result<void, Malformed> parse_message(ByteView encoded, Incoming& message);

/// The head of a message that has only a `data` section. The size in a stored head is never read.
inline constexpr ByteView data_opening{"\0\x53\x75\xa0\0", 5};

/// Whether it is the stored head of a message that `parse_message` takes.
[[nodiscard]] bool is_sound_head(ByteView head);

/// What a section holds, without the section's own descriptor.
[[nodiscard]] Item value_of(const Item& section);

/// Whether `bytes` are the body sections of a message, and nothing else.
[[nodiscard]] bool is_encoded_body(ByteView bytes);

}  // namespace koine::amqp10
