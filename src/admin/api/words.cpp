#include "admin/api/words.h"

#include <fmt/chrono.h>

#include <cctype>

#include "base/text.h"

namespace koine::admin::api {

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string spoken(Millis duration) {
  const std::int64_t seconds = duration.count() / 1000;
  if (seconds < 1) return fmt::format("{} ms", std::max<std::int64_t>(duration.count(), 0));
  if (seconds < 10) return fmt::format("{:.2g} s", static_cast<double>(duration.count()) / 1000);
  if (seconds < 60) return fmt::format("{} s", seconds);
  const auto in_two = [](std::int64_t count, std::int64_t size, const char* large,
                         const char* small) {
    return fmt::format("{} {}", count / size, large) +
           (count % size != 0 ? fmt::format(" {} {}", count % size, small) : "");
  };
  if (seconds < 3600) return in_two(seconds, 60, "min", "s");
  return seconds < 86'400 ? in_two(seconds / 60, 60, "h", "min")
                          : in_two(seconds / 3600, 24, "d", "h");
}

std::string spoken(WallTime later, WallTime now) {
  const std::tm time = fmt::gmtime(std::chrono::system_clock::to_time_t(later));
  const std::string day =
      later - now > std::chrono::hours(12) ? fmt::format("on {:%Y-%m-%d} ", time) : "";
  return fmt::format("{}at {:%H:%M:%S} UTC, in {}", day, time, spoken(later - now));
}

std::string spoken(const Who& who) {
  std::string client = fmt::format("{} client ", who.door);
  if (!who.name.empty()) client += in_quotes(who.name) + " ";
  client += fmt::format("at {}", who.address);
  const std::string user = who.user.empty() ? "" : "user " + in_quotes(who.user);
  if (who.consumer.empty())
    return fmt::format("the {}{}", client, user.empty() ? "" : " (" + user + ")");
  return fmt::format("consumer {} ({}{}{})", in_quotes(who.consumer), client,
                     user.empty() ? "" : ", ", user);
}

std::string capitalised(std::string text) {
  if (!text.empty()) text[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(text[0])));
  return text;
}

}  // namespace koine::admin::api
