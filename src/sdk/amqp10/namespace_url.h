#pragma once

#include "sdk/transport/url.h"

namespace koine::sdk::proton {

/// A Service Bus URL with its hosts, its ports and its use of TLS all spelt out.
[[nodiscard]] Url with_namespace_defaults(Url url);

}  // namespace koine::sdk::proton
