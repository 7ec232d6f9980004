#include "sdk/kafka/settings.h"

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "koine/reinjector.h"
#include "sdk/transport/parcel.h"

namespace koine::sdk {
namespace {

constexpr std::uint16_t kafka_port = 9092;
constexpr std::size_t tier_count_max = 32;
constexpr std::string_view passed_prefix = "rdkafka.";

/// With another value a job could be lost, or the URL's own parts be contradicted.
constexpr std::array fixed_properties{"acks",
                                      "request.required.acks",
                                      "delivery.report.only.error",
                                      "transactional.id",
                                      "enable.auto.commit",
                                      "enable.partition.eof",
                                      "group.id",
                                      "bootstrap.servers",
                                      "metadata.broker.list",
                                      "security.protocol"};

Outcome<std::vector<Millis>> read_tiers(const std::string& text) {
  std::vector<Millis> tiers;
  if (text == "default") tiers.assign(default_retry_tiers.begin(), default_retry_tiers.end());
  if (text == "default" || text.empty()) return tiers;
  std::vector<std::string> numbers;
  for (const std::string& number : boost::split(numbers, text, [](char it) { return it == ','; })) {
    const Millis tier(parse_integer<std::int64_t>(number).value_or(0));
    if (tier <= (tiers.empty() ? Millis::zero() : tiers.back()) || tier > delay_max ||
        tiers.size() == tier_count_max) {
      return refused(
          "the URL's option `retry_tiers_ms` must be `default`, or up to {} rising times as in "
          "5000,30000, not {}",
          tier_count_max, in_quotes(text));
    }
    tiers.push_back(tier);
  }
  return tiers;
}

KafkaProperties security_properties(const Url& url) {
  const bool has_sasl = url.user || !url.text("mechanism").empty();
  KafkaProperties properties{
      {"security.protocol",
       fmt::format("{}{}", has_sasl ? "sasl_" : "", url.tls == true ? "ssl" : "plaintext")}};
  const auto add = [&properties](const char* name, const std::string& value) {
    if (!value.empty()) properties.emplace_back(name, value);
  };
  if (has_sasl)
    add("sasl.mechanism",
        boost::to_upper_copy(url.text("mechanism", "plain"), std::locale::classic()));
  add("sasl.username", url.user.value_or(""));
  add("sasl.password", url.password.value_or(""));
  // Before 2.0 librdkafka did not check the broker's name unless it was told to.
  if (url.tls == true) add("ssl.endpoint.identification.algorithm", "https");
  add("ssl.ca.location", url.authority_file);
  add("ssl.certificate.location", url.certificate_file);
  add("ssl.key.location", url.key_file);
  return properties;
}

/// Moves the options that are meant for librdkafka out of `url`.
Outcome<void> take_passed_properties(Url& url, KafkaProperties& properties) {
  for (const auto& [option, value] : url.options) {
    if (!option.starts_with(passed_prefix)) continue;
    std::string name = option.substr(passed_prefix.size());
    // librdkafka takes a topic's setting with or without this prefix.
    const std::string_view bare = std::string_view(name).substr(name.starts_with("topic.") ? 6 : 0);
    if (std::ranges::find(fixed_properties, bare) != fixed_properties.end())
      return refused("the SDK sets librdkafka's {} itself", in_quotes(name));
    properties.emplace_back(std::move(name), value);
  }
  std::erase_if(url.options, [](const auto& it) { return it.first.starts_with(passed_prefix); });
  return {};
}

}  // namespace

Outcome<KafkaSettings> read_kafka_settings(const Url& url) {
  KafkaSettings settings{.timeout = url.timeout,
                         .group = url.text("group", "babelqueue"),
                         .reinject_group = url.text("reinject_group", "babelqueue-retry-reinject"),
                         .properties = security_properties(url)};
  Url own = url;
  KOINE_TRY(take_passed_properties(own, settings.properties));
  KOINE_TRY(own.allow_options(
      {"group", "retry_tiers_ms", "reinject", "reinject_group", "mechanism", "rdkafka.*"}));
  if (!url.path.empty()) return refused("a kafka:// URL has no path: a queue is named apart");

  for (const Endpoint& endpoint : url.endpoints(kafka_port))
    settings.brokers += (settings.brokers.empty() ? "" : ",") + endpoint.text();
  settings.properties.emplace_back("bootstrap.servers", settings.brokers);
  Outcome<std::vector<Millis>> tiers = read_tiers(url.text("retry_tiers_ms"));
  KOINE_TRY(tiers);
  settings.tiers = std::move(*tiers);
  const Outcome<bool> reinjects = url.flag("reinject", true);
  KOINE_TRY(reinjects);
  settings.reinjects = *reinjects;
  return settings;
}

}  // namespace koine::sdk
