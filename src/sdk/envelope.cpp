#include "koine/envelope.h"

#include "envelope/codec.h"
#include "sdk/decoding.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/fault.h"

namespace koine::sdk {

Envelope make_envelope(std::string_view urn, std::string data_json, EnvelopeOptions options) {
  if (envelope::is_blank(urn)) throw Error("a job needs a URN, such as urn:babel:orders:created");
  const std::string_view trace_id = envelope::trimmed(options.trace_id);
  return {.job = std::string(envelope::trimmed(urn)),
          .trace_id = trace_id.empty() ? random_uuid() : std::string(trace_id),
          .data = std::move(data_json),
          .meta = {.id = random_uuid(),
                   .queue = std::move(options.queue),
                   .lang = std::string(envelope::our_language),
                   .schema_version = envelope::supported_version,
                   .created_at = wall_now().time_since_epoch().count(),
                   .extras = std::move(options.meta)}};
}

std::string encode(const Envelope& envelope) { return or_throw(envelope::encode(envelope)); }

Envelope decode(std::string_view body) {
  Envelope job;
  envelope::Remarks remarks;
  if (const auto poison = envelope::decode_into(job, remarks, body))
    throw Error("the body is no envelope: " + poison->cause);
  warn_of_dropped_keys(job, remarks);
  return job;
}

bool accepts(std::string_view body) {
  const auto decoded = envelope::decode(body);
  return decoded && decoded->is_complete;
}

}  // namespace koine::sdk
