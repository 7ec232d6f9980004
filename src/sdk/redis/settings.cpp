#include "sdk/redis/settings.h"

#include <boost/algorithm/string/predicate.hpp>

#include "base/text.h"
#include "sdk/transport/parcel.h"

namespace koine::sdk::redis {
namespace {

Outcome<std::optional<std::chrono::seconds>> read_retry_after(const Url& url) {
  using std::chrono::seconds;
  const std::string text = url.text("retry_after");
  if (boost::iequals(text, "null") || boost::iequals(text, "none")) return std::nullopt;
  const auto number = url.number("retry_after", std::chrono::floor<seconds>(delay_max).count());
  KOINE_TRY(number);
  return seconds(number->value_or(90));
}

Outcome<std::int64_t> read_batch_size(const Url& url) {
  // Not all by default: the server does nothing else while a script runs.
  const std::string text = url.text("migration_batch_size", "1000");
  const std::int64_t size = parse_integer<std::int32_t>(text).value_or(0);
  if (size > 0 || size == -1) return size;
  return refused("the URL's option `migration_batch_size` must be -1 or at least 1, not {}",
                 in_quotes(text));
}

}  // namespace

Outcome<Settings> read_settings(const Url& url) {
  KOINE_TRY(url.allow_options(
      {"laravel", "laravel_compat", "prefix", "retry_after", "migration_batch_size"}));
  const Outcome<bool> is_compatible = url.flag("laravel_compat");
  KOINE_TRY(is_compatible);
  const Outcome<bool> is_laravel = url.flag("laravel", *is_compatible);
  KOINE_TRY(is_laravel);
  if (!*is_laravel && !url.text("prefix").empty())
    return refused("the URL's option `prefix` has no effect without `laravel=1`");
  const auto retry_after = read_retry_after(url);
  KOINE_TRY(retry_after);
  const Outcome<std::int64_t> batch_size = read_batch_size(url);
  KOINE_TRY(batch_size);
  return Settings{*is_laravel, url.text("prefix", "queues:"), *retry_after, *batch_size};
}

}  // namespace koine::sdk::redis
