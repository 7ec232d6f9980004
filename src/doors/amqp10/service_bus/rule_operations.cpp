#include <boost/algorithm/string/predicate.hpp>

#include "base/utf8.h"
#include "doors/amqp10/engine/client.h"
#include "doors/amqp10/service_bus/operations.h"
#include "doors/amqp10/service_bus/rules.h"
#include "wire/amqp10/values.h"

namespace koine::amqp10::service_bus {
namespace {

constexpr Descriptor rule_descriptor{0x0000013700000004};
constexpr Descriptor no_action_descriptor{0x0000013700000005};
constexpr Descriptor sql_filter_descriptor{0x0000001370000006};
constexpr Descriptor correlation_filter_descriptor{0x0000001370000009};
constexpr std::int32_t sql_compatibility_level = 20;

Result<Table, Refusal> current_rules(const Request& request) {
  if (request.entity.group.empty())
    return refuse(condition::not_allowed, "only a subscription has rules");
  KOINE_TRY(to_handled(request.host.check_read(request.entity.queue), request.entity.queue));
  return rules_of(request.host, request.entity);
}

Result<std::string, Refusal> rule_name_in(const Request& request) {
  const std::string_view name = request.body.find("rule-name").as_text().value_or("");
  if (name.empty() || name.size() > name_size_max || !is_utf8(name)) return missing("rule-name");
  return std::string(name);
}

Table::iterator find_rule(Table& rules, const std::string& name) {
  return std::ranges::find_if(rules,
                              [&name](const Field& it) { return boost::iequals(it.name, name); });
}

void put_field(Writer& writer, const Table* table, std::string_view name) {
  const Value* value = table != nullptr ? find_field(*table, name) : nullptr;
  put_value(writer, value != nullptr ? *value : Value{});
}

void put_filter(Writer& writer, const Value& description) {
  const Table* correlation = table_in(description, "correlation-filter");
  writer.describe(correlation != nullptr ? correlation_filter_descriptor : sql_filter_descriptor);
  writer.list([&] {
    if (correlation == nullptr) {
      put_field(writer, table_in(description, "sql-filter"), "expression");
      writer.put(sql_compatibility_level);
      return;
    }
    for (const CorrelationField& field : correlation_fields)
      put_field(writer, correlation, field.key);
    const Value filter{*correlation};
    const Table* properties = table_in(filter, "properties");
    writer.map([&] { put_entries(writer, properties != nullptr ? *properties : Table{}); });
  });
}

}  // namespace

Served add_rule(Request& request) {
  auto rules = current_rules(request);
  KOINE_TRY(rules);
  const auto name = rule_name_in(request);
  KOINE_TRY(name);
  if (find_rule(*rules, *name) != rules->end()) {
    return refuse(condition::already_exists, "rule {} exists already", in_quotes(*name));
  }
  const Item description = request.body.find("rule-description");
  if (!description.find("sql-rule-action").find("expression").as_text().value_or("").empty()) {
    return refuse(condition::not_implemented, "the actions of rules are not supported");
  }
  rules->push_back({*name, {ValueReader().read_table(description)}});
  KOINE_TRY(set_rules(request.host, request.entity, *rules));
  return reply_with(status::ok);
}

Served remove_rule(Request& request) {
  auto rules = current_rules(request);
  KOINE_TRY(rules);
  const auto name = rule_name_in(request);
  KOINE_TRY(name);
  const auto found = find_rule(*rules, *name);
  if (found == rules->end())
    return refuse(condition::not_found, "there is no rule {}", in_quotes(*name));
  rules->erase(found);
  KOINE_TRY(set_rules(request.host, request.entity, *rules));
  return reply_with(status::ok);
}

Served list_rules(Request& request) {
  const auto rules = current_rules(request);
  KOINE_TRY(rules);
  const std::uint64_t skip = request.body.find("skip").as_unsigned().value_or(0);
  const std::uint64_t top = request.body.find("top").as_unsigned().value_or(UINT64_MAX);
  Headway& headway = request.headway;
  Writer writer(headway.elements);
  for (std::uint64_t index = skip; index < rules->size() && writer.count() < top; ++index) {
    const Field& rule = (*rules)[index];
    writer.map([&] {
      writer.put("rule-description");
      writer.describe(rule_descriptor);
      writer.list([&] {
        put_filter(writer, rule.value);
        writer.describe(no_action_descriptor);
        writer.list([] {});
        writer.put(rule.name);
      });
    });
  }
  headway.element_count = writer.count();
  return reply_listing("rules", headway);
}

}  // namespace koine::amqp10::service_bus
