#pragma once

#include <string_view>

#include "koine/envelope.h"
#include "koine/schemas.h"

namespace koine::sdk {

/// Throws `Error` if there is a cipher and no schema to say what it is for.
void require_schemas_for(const Cipher* cipher, const Schemas* schemas);

/// Throws `InvalidData`, naming every violation, if there are schemas and `data` breaks its own.
void require_valid(const Schemas* schemas, std::string_view urn, std::string_view data);

/// A new job whose data has been checked and then encrypted. Requires: `require_schemas_for` holds.
[[nodiscard]] Envelope make_checked_job(std::string_view urn, std::string data_json,
                                        EnvelopeOptions options, const Schemas* schemas,
                                        const Cipher* cipher);

}  // namespace koine::sdk
