#pragma once

#include "admin/calls/depth.h"
#include "admin/calls/json.h"

namespace koine::admin::api {

// The core's things as the API shows them.

inline constexpr std::array<std::pair<const char*, std::uint64_t Tally::*>, 11> tally_fields{
    {{"published", &Tally::published},
     {"delivered", &Tally::delivered},
     {"redelivered", &Tally::redelivered},
     {"settled", &Tally::settled},
     {"failed", &Tally::failed},
     {"dead_lettered", &Tally::dead_lettered},
     {"dropped", &Tally::dropped},
     {"refused", &Tally::refused},
     {"duplicates", &Tally::duplicates},
     {"invalid", &Tally::invalid},
     {"redriven", &Tally::redriven}}};

[[nodiscard]] Json view_of(const Depth& depth);
/// Its `counts` and `rates`.
[[nodiscard]] Json view_of(const Meter& meter, Instant now);
/// Null for none.
[[nodiscard]] Json view_of(const Party* party);
[[nodiscard]] Json view_of(const Consumer* consumer);
[[nodiscard]] Json view_of(const Queue& queue, const Now& now, bool takes_dead_letters);

/// `17`, `2:17` or `d17`.
[[nodiscard]] std::string ref_of(Place place);
[[nodiscard]] Handled<Place> parse_ref(std::string_view ref);

}  // namespace koine::admin::api
