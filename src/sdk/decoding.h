#pragma once

#include "base/text.h"
#include "envelope/codec.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {

inline void warn_of_dropped_keys(const Envelope& job, const envelope::Remarks& remarks) {
  for (const std::string_view pointer : remarks.dropped) {
    warn("dropped the key {} from job {}: an envelope may not have it in that form", pointer,
         in_quotes(job.meta.id));
  }
}

}  // namespace koine::sdk
