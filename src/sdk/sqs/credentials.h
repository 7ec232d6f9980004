#pragma once

#include "sdk/http/client.h"
#include "sdk/transport/url.h"

namespace koine::sdk {

/// The keys of the URL's login, else of the environment, else of the shared credentials file. It
/// asks no metadata service. The region and the service are left empty.
[[nodiscard]] Outcome<std::optional<AwsSigning>> find_aws_keys(const Url& url);

}  // namespace koine::sdk
