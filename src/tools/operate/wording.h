#pragma once

#include <string>

#include "base/time.h"
#include "tools/operate/json.h"

// Values as people read them. None of these makes text printable.

namespace koine::operate {

/// With commas between thousands.
[[nodiscard]] std::string number_at(const Json& object, const char* name);
/// The same, but empty for 0.
[[nodiscard]] std::string nonzero_at(const Json& object, const char* name);

/// Rounded down to its two largest units, as in `450ms`, `12s` and `3h 5m`.
[[nodiscard]] std::string rough_duration(Millis duration);
/// As an option takes it: `90s`, `2h`.
[[nodiscard]] std::string exact_duration(Millis duration);
[[nodiscard]] std::string exact_size(std::uint64_t bytes);

// These take one of the API's times, and give nothing for null.

[[nodiscard]] std::string age_of(const Json& time);
/// As in `3m ago` and `in 12s`.
[[nodiscard]] std::string relative_time(const Json& time);
/// The date and the time in the local zone, and then how long ago that is.
[[nodiscard]] std::string full_time(const Json& time);
/// To the millisecond, in the local zone.
[[nodiscard]] std::string time_of_day(const Json& time);

/// One of the API's words, such as `in_flight`, with spaces.
[[nodiscard]] std::string spaced(std::string word);
/// With commas between.
[[nodiscard]] std::string listed(const Json& values);
[[nodiscard]] std::string group_label(const Json& name);
/// Nothing for null.
[[nodiscard]] std::string client_label(const Json& client);
/// As in `'orders'` and `group 'audit' of 'orders'`. An empty group is none.
[[nodiscard]] std::string place_label(std::string_view queue, std::string_view group);

}  // namespace koine::operate
