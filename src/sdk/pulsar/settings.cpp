#include "sdk/pulsar/settings.h"

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "base/utf8.h"
#include "wire/pulsar/topic_name.h"

namespace koine::sdk {
namespace {

Outcome<pulsar::SubscriptionType> read_subscription_type(const Url& url) {
  // In the order of the protocol's numbers.
  static constexpr std::array names{"exclusive", "shared", "failover", "key_shared"};
  const std::string name = url.text("subscription_type", "shared");
  const auto* const found =
      std::ranges::find_if(names, [&](const char* it) { return boost::iequals(name, it); });
  if (found != names.end()) return static_cast<pulsar::SubscriptionType>(found - names.begin());
  return refused("`subscription_type` is shared, key_shared, exclusive or failover, not {}",
                 in_quotes(name));
}

Outcome<void> read_credentials(const Url& url, PulsarSettings& settings) {
  const std::string token = url.text("token");
  if (!token.empty() && url.user) return refused("a Pulsar URL has a login or a `token`, not both");
  if (!token.empty()) {
    settings.auth_method = "token";
    settings.auth_data = token;
  } else if (url.user) {
    settings.auth_method = "basic";
    settings.auth_data = *url.user + ':' + url.password.value_or("");
  } else {
    settings.auth_method = url.certificate_file.empty() ? "none" : "tls";
  }
  return {};
}

bool has_parts(std::string_view name, std::ptrdiff_t count) {
  return std::ranges::count(name, '/') == count - 1 && !name.empty() && !name.starts_with('/') &&
         !name.ends_with('/') && name.find("//") == std::string_view::npos;
}

}  // namespace

Outcome<PulsarSettings> PulsarSettings::read(const Url& url) {
  KOINE_TRY(url.allow_options(
      {"subscription", "subscription_type", "retry", "ensure_subscription", "token"}));
  const Outcome<pulsar::SubscriptionType> type = read_subscription_type(url);
  KOINE_TRY(type);
  const Outcome<bool> ensures = url.flag("ensure_subscription");
  KOINE_TRY(ensures);
  const std::string retry = url.text("retry", "publish");
  if (retry != "publish" && retry != "nack")
    return refused("`retry` is publish or nack, not {}", in_quotes(retry));
  PulsarSettings settings{
      .url = url,
      .name_space = url.path.empty() ? std::string(pulsar::default_namespace) : url.path,
      .subscription = url.text("subscription", "babelqueue"),
      .type = *type,
      .retries_by_nack = retry == "nack",
      .ensures_subscription = *ensures};
  if (!has_parts(settings.name_space, 2))
    return refused("the path of a Pulsar URL is TENANT/NAMESPACE, or nothing");
  if (settings.retries_by_nack && !settings.is_shared())
    return refused("`retry=nack` needs a shared or key_shared subscription: no other counts them");
  KOINE_TRY(read_credentials(url, settings));
  return settings;
}

Outcome<std::string> PulsarSettings::topic_of(std::string_view queue) const {
  if (is_utf8(queue)) {
    if (queue.find("://") != std::string_view::npos) return std::string(queue);
    if (has_parts(queue, 1)) return fmt::format("persistent://{}/{}", name_space, queue);
    if (has_parts(queue, 3)) return fmt::format("persistent://{}", queue);
  }
  return refused("a Pulsar topic is NAME or persistent://TENANT/NAMESPACE/NAME, not {}",
                 in_quotes(queue));
}

}  // namespace koine::sdk
