#pragma once

#include <map>

#include "access/log_handle.h"
#include "doors/kafka/refusal.h"

namespace koine::kafka {

/// The settings that a topic's owner has chosen, by name.
using Choices = std::map<std::string, std::string, std::less<>>;

struct TopicSetting {
  std::string_view name;
  std::string value;
  bool is_chosen = false;
};

/// That of a topic for which nothing is chosen.
inline constexpr Keeping default_keeping{std::chrono::days(7), std::chrono::days(7)};

[[nodiscard]] Choices choices_of(const LogHandle& log);
/// Every setting that there is, as it now stands.
[[nodiscard]] std::vector<TopicSetting> settings_of(const LogHandle& log);

/// Adds one to `choices` if Koine can honour it. No value means the default.
Handled<> choose(Choices& choices, std::string_view name, std::optional<std::string_view> value);
Handled<> check_fit(const LogHandle& log, const Choices& choices);
/// Replaces all that were chosen. Requires: they fit, and the change was admitted.
Answer<void> put_in_force(LogHandle& log, const Choices& choices);

[[nodiscard]] std::size_t batch_size_max(const LogHandle& log);
[[nodiscard]] bool uses_append_time(const LogHandle& log);

}  // namespace koine::kafka
