#include "tools/operate/wording.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/ambient.h"
#include "base/bytes.h"
#include "base/text.h"
#include "base/units.h"
#include "tools/client/units.h"
#include "tools/operate/api.h"

namespace koine::operate {
namespace {

Millis time_since(const Json& time) {
  const auto now = wall_now();
  return now - WallTime(Millis(time.get<std::int64_t>()));
}

std::tm local_time(const Json& time) { return fmt::localtime(time.get<std::time_t>() / 1000); }

}  // namespace

std::string number_at(const Json& object, const char* name) {
  return client::grouped(count_at(object, name));
}

std::string nonzero_at(const Json& object, const char* name) {
  return count_at(object, name) == 0 ? "" : number_at(object, name);
}

std::string rough_duration(Millis duration) {
  const auto amount = static_cast<std::uint64_t>(std::max(duration, Millis::zero()).count());
  for (std::size_t i = 0; i + 1 < time_units.size(); ++i) {
    const Unit& large = time_units[i];
    const Unit& small = time_units[i + 1];
    if (amount < large.factor) continue;
    const std::uint64_t rest = small.factor == 1 ? 0 : amount % large.factor / small.factor;
    return fmt::format("{}{}", amount / large.factor, large.name) +
           (rest == 0 ? "" : fmt::format(" {}{}", rest, small.name));
  }
  return fmt::format("{}ms", amount);
}

std::string exact_duration(Millis duration) {
  return duration == Millis(0) ? "0" : in_whole_units(duration.count(), time_units);
}

std::string exact_size(std::uint64_t bytes) {
  return bytes == 0 ? "0" : in_whole_units(bytes, size_units);
}

std::string age_of(const Json& time) {
  return time.is_null() ? "" : rough_duration(time_since(time));
}

std::string relative_time(const Json& time) {
  if (time.is_null()) return {};
  const Millis since = time_since(time);
  return since < Millis::zero() ? "in " + rough_duration(-since) : rough_duration(since) + " ago";
}

std::string full_time(const Json& time) {
  if (time.is_null()) return {};
  return fmt::format("{:%F %T %Z} ({})", local_time(time), relative_time(time));
}

std::string time_of_day(const Json& time) {
  if (time.is_null()) return {};
  return fmt::format("{:%T}.{:03}", local_time(time), time.get<std::int64_t>() % 1000);
}

std::string spaced(std::string word) {
  std::ranges::replace(word, '_', ' ');
  return word;
}

std::string listed(const Json& values) {
  std::string text;
  for (const Json& value : values) text += (text.empty() ? "" : ", ") + plain(value);
  return text;
}

std::string group_label(const Json& name) {
  const std::string text = plain(name);
  return text.empty() ? std::string(work_group_label) : text;
}

std::string client_label(const Json& client) {
  if (client.is_null()) return {};
  std::string label = text_at(client, "door") + ' ' + text_at(client, "address");
  if (const std::string name = text_at(client, "name"); !name.empty()) label += " (" + name + ')';
  return label;
}

std::string place_label(std::string_view queue, std::string_view group) {
  if (group.empty()) return in_quotes(queue);
  if (group == work_group_label) return "the work group of " + in_quotes(queue);
  return fmt::format("group {} of {}", in_quotes(group), in_quotes(queue));
}

}  // namespace koine::operate
