#include "server/domain_settings.h"

#include <algorithm>
#include <set>

#include "wire/bmq/control.h"
#include "wire/bmq/uri.h"

namespace koine {
namespace {

using namespace std::chrono_literals;

Result<void> check_bmq_name(std::string_view what, std::string_view name, std::size_t size_max) {
  if (bmq::is_uri_name(name) && name.size() <= size_max) return {};
  return Failure{
      fmt::format("must have {} of at most {} letters, digits, '-', '_' and '.'", what, size_max)};
}

Result<void> set_app_ids(bmq::Domain& domain, const Setting& setting) {
  KOINE_TRY(assign(domain.app_ids, setting.texts()));
  std::set<std::string_view> seen;
  for (const std::string& app_id : domain.app_ids) {
    KOINE_TRY(check_bmq_name("app ids", app_id, name_size_max));
    if (app_id == bmq::default_app_id) return Failure{"has a reserved app id, " + app_id};
    if (!seen.insert(app_id).second) return Failure{fmt::format("lists {} twice", app_id)};
  }
  return {};
}

Result<void> set_subscription(Filter& filter, const Setting& setting) {
  const Result<std::string> text = setting.text();
  KOINE_TRY(text);
  const Result<Filter> compiled = Filter::compile({FilterLanguage::Expression, *text});
  if (!compiled) return Failure{"is not a valid expression: " + compiled.error().message};
  filter = *compiled;
  return {};
}

Result<void> check_domain(const bmq::Domain& domain) {
  if (domain.mode != bmq::Mode::FanOut && !domain.app_ids.empty()) {
    return Failure{"has app_ids, which need mode = \"fanout\""};
  }
  if (domain.mode == bmq::Mode::FanOut && domain.app_ids.empty()) {
    return Failure{"needs app_ids, because its mode is \"fanout\""};
  }
  for (const auto& [app_id, filter] : domain.subscriptions) {
    if (app_id.empty() && domain.mode == bmq::Mode::FanOut) {
      return Failure{"is fan-out, so write subscriptions.APP in place of subscription"};
    }
    if (!app_id.empty() && std::ranges::count(domain.app_ids, app_id) == 0) {
      return Failure{"has one of its subscriptions for an app that is not in app_ids"};
    }
  }
  return {};
}

/// `apply(domain, setting)` sets one key.
void add_domain_key(Schema& schema, bmq::Domains& domains, const std::string& key, auto apply) {
  schema.add("domains.NAME." + key,
             [&domains, apply](const Setting& it) { return apply(domains[it.name(1)], it); });
}

void add_domain_limits(Schema& schema, bmq::Domains& domains) {
  const auto add = [&](const std::string& key, auto apply) {
    add_domain_key(schema, domains, key, apply);
  };
  for (const auto& [scope, member] : {std::pair{"queue", &bmq::Domain::queue_quota},
                                      std::pair{"domain", &bmq::Domain::domain_quota}}) {
    add(fmt::format("max_{}_messages", scope),
        [quota = member](bmq::Domain& domain, const Setting& it) {
          return assign((domain.*quota).messages, it.number(1, INT64_MAX));
        });
    add(fmt::format("max_{}_bytes", scope),
        [quota = member](bmq::Domain& domain, const Setting& it) {
          return assign((domain.*quota).bytes, it.size(1, 1'000'000 * gibibyte));
        });
  }
  add("message_ttl", [](bmq::Domain& domain, const Setting& it) {
    return assign(domain.message_ttl.emplace(), it.duration(1ms, 87'600h));
  });
  add("max_delivery_attempts", [](bmq::Domain& domain, const Setting& it) {
    return assign(domain.attempts.emplace(), it.number(1, UINT32_MAX));
  });
  add("deduplication_time", [](bmq::Domain& domain, const Setting& it) {
    return assign(domain.deduplication_time, it.duration(0ms, 24h));
  });
  add("max_consumers", [](bmq::Domain& domain, const Setting& it) {
    return assign(domain.readers_max, it.number(1, INT32_MAX));
  });
  add("max_producers", [](bmq::Domain& domain, const Setting& it) {
    return assign(domain.writers_max, it.number(1, INT32_MAX));
  });
}

}  // namespace

void add_domain_settings(Schema& schema, bmq::Domains& domains) {
  schema.add_table("domains.NAME", [&](const Setting& it) -> Result<void> {
    KOINE_TRY(check_bmq_name("a name", it.name(1), bmq::domain_name_size_max));
    if (it.name(1) == bmq::shared_domain) {
      return Failure{"holds the queues of every door, so set their rules under [policies]"};
    }
    domains.try_emplace(it.name(1));
    return {};
  });
  schema.add_check("domains.NAME",
                   [&](const Setting& it) { return check_domain(domains[it.name(1)]); });
  // The words are in the order of their enumerators.
  add_domain_key(schema, domains, "mode", [](bmq::Domain& domain, const Setting& it) {
    return assign(domain.mode, it.choice({"priority", "fanout", "broadcast"}));
  });
  add_domain_key(schema, domains, "app_ids", set_app_ids);
  add_domain_key(schema, domains, "subscription", [](bmq::Domain& domain, const Setting& it) {
    return set_subscription(domain.subscriptions[""], it);
  });
  add_domain_key(schema, domains, "subscriptions.NAME", [](bmq::Domain& domain, const Setting& it) {
    return set_subscription(domain.subscriptions[it.name(3)], it);
  });
  add_domain_limits(schema, domains);
}

}  // namespace koine
