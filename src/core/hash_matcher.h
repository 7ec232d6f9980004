#pragma once

#include "core/matcher.h"

namespace koine {

/// Each binding scores the message, and the best score wins. So a choice depends on neither the
/// order of binding nor a restart, and a new binding takes only its own share from the others.
[[nodiscard]] std::unique_ptr<Matcher> make_hash_matcher(const ExchangeSpec& spec);

}  // namespace koine
