#include "sdk/payload.h"

#include <fmt/format.h>

#include "koine/error.h"

namespace koine::sdk {

void require_schemas_for(const Cipher* cipher, const Schemas* schemas) {
  if (cipher != nullptr && schemas == nullptr) {
    throw Error("a cipher needs `schemas`, which mark the fields to encrypt");
  }
}

void require_valid(const Schemas* schemas, std::string_view urn, std::string_view data) {
  if (schemas == nullptr) return;
  const std::vector<std::string> violations = schemas->violations(urn, data);
  if (!violations.empty()) {
    throw InvalidData(
        fmt::format("the data of {} breaks its schema: {}", urn, fmt::join(violations, "; ")));
  }
}

Envelope make_checked_job(std::string_view urn, std::string data_json, EnvelopeOptions options,
                          const Schemas* schemas, const Cipher* cipher) {
  Envelope job = make_envelope(urn, std::move(data_json), std::move(options));
  require_valid(schemas, job.job, job.data);
  if (cipher != nullptr) job.data = schemas->protect(job.job, job.data, *cipher);
  return job;
}

}  // namespace koine::sdk
