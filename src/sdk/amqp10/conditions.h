#pragma once

#include <proton/condition.h>

#include "sdk/transport/fault.h"

// What a broker's error conditions mean to the SDK.

namespace koine::sdk::proton {

/// Empty if none is set.
[[nodiscard]] std::string_view name_of(pn_condition_t* condition);

/// Its description and its name, fit for a message.
[[nodiscard]] std::string describe(pn_condition_t* condition);

/// For the refusal of a link, a message or a settlement: `Refused`, unless it is known to pass.
[[nodiscard]] Fault request_fault(pn_condition_t* condition, std::string_view what);

/// For the end of a connection or a session: `Lost`, unless it is known to last.
[[nodiscard]] Fault connection_fault(pn_condition_t* condition, std::string_view what);

}  // namespace koine::sdk::proton
