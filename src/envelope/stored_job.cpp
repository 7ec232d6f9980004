#include "envelope/stored_job.h"

#include <cstring>

#include "envelope/header_frame.h"

namespace koine::envelope {

Result<Decoded, Poison> decode_stored(const RawMessage& raw, Extent extent) {
  const std::optional<HeaderFrame> frame =
      raw.format == Format::Redis ? unframed(raw.body) : std::nullopt;
  return decode(frame ? ByteView(frame->body) : raw.body, extent);
}

std::optional<Envelope> outline_of(const RawMessage& raw) {
  // Without its quotes, which a frame escapes.
  constexpr std::string_view mark = "schema_version";
  if (!trimmed(raw.body).starts_with('{') ||
      memmem(raw.body.data(), raw.body.size(), mark.data(), mark.size()) == nullptr) {
    return std::nullopt;
  }
  Result<Decoded, Poison> decoded = decode_stored(raw, Extent::Outline);
  if (!decoded || !decoded->envelope.meta.schema_version) return std::nullopt;
  return std::move(decoded->envelope);
}

bool is_job_of_two_connections(const RawMessage& raw) {
  return (raw.format == Format::Amqp10 || raw.format == Format::Stomp ||
          raw.format == Format::Pulsar) &&
         outline_of(raw);
}

}  // namespace koine::envelope
