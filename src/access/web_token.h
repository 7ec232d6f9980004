#pragma once

#include "access/gate.h"

namespace koine {

/// Checks a JSON Web Token whose `sub` is the id of an access key and that is signed, by HS256,
/// with that key's secret. Honours `exp` and `nbf`. Never `Pending`.
[[nodiscard]] Result<Principal, LoginDenial> log_in_by_web_token(const Gate& gate, const Link& link,
                                                                 std::string_view token);

}  // namespace koine
