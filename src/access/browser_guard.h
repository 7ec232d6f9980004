#pragma once

#include <optional>
#include <string_view>

#include "wire/http/message.h"

namespace koine {

/// While no user is defined, whoever reaches a port may use it, and so may any web page that the
/// operator has open. Gives the reason to refuse a request that may come from such a page: one of
/// another origin, or one under a public name, whose owner can point it at this machine.
/// A link can still be followed, so a GET must change nothing if it `is_from_browser`.
[[nodiscard]] std::optional<std::string_view> web_page_objection(const http::Incoming& request);

/// True of every request that a page can send to another origin.
[[nodiscard]] bool is_from_browser(const http::Incoming& request);

/// Whether a page of another origin has sent it, other than by a link that was followed.
[[nodiscard]] bool is_from_another_origin(const http::Incoming& request);

}  // namespace koine
