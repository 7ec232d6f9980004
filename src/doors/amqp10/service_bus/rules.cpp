#include "doors/amqp10/service_bus/rules.h"

#include <boost/algorithm/string/replace.hpp>

#include "wire/amqp10/values.h"

namespace koine::amqp10::service_bus {
namespace {

constexpr std::size_t rules_max = 2000;

std::string enclosed(const std::string& text, const std::string& quote) {
  return quote + boost::replace_all_copy(text, quote, quote + quote) + quote;
}

Result<std::string> literal_of(const Value& value) {
  if (const auto* text = value.get_if<std::string>()) return enclosed(*text, "'");
  if (const auto* flag = value.get_if<bool>()) return *flag ? "TRUE" : "FALSE";
  if (const auto integer = value.as_integer()) return std::to_string(*integer);
  if (const auto* time = value.get_if<WallTime>())
    return std::to_string(time->time_since_epoch().count());
  if (const auto* real = value.get_if<double>()) return fmt::format("{}D", *real);
  if (const auto* real = value.get_if<float>()) return fmt::format("{}F", *real);
  return Failure{"a correlation filter compares only text, numbers, times and booleans"};
}

Result<std::string> expression_of(const Value& filter) {
  std::string expression = "TRUE";
  const auto require = [&expression](const std::string& name, const Value* value) -> Result<void> {
    if (value == nullptr || *value == Value{}) return {};
    const Result<std::string> literal = literal_of(*value);
    KOINE_TRY(literal);
    expression += fmt::format(" AND {} = {}", name, *literal);
    return {};
  };
  for (const auto& [key, property] : correlation_fields) {
    KOINE_TRY(require(fmt::format("sys.{}", property), find_field(*filter.get_if<Table>(), key)));
  }
  if (const Table* properties = table_in(filter, "properties")) {
    for (const auto& [name, value] : *properties)
      KOINE_TRY(require("user." + enclosed(name, "\""), &value));
  }
  return expression;
}

}  // namespace

const Table* table_in(const Value& holder, std::string_view name) {
  const auto* table = holder.get_if<Table>();
  const Value* value = table != nullptr ? find_field(*table, name) : nullptr;
  return value != nullptr ? value->get_if<Table>() : nullptr;
}

Value sql_rule(const std::string& expression) {
  return {Table{{"sql-filter", {Table{{"expression", {expression}}}}}}};
}

Table default_rules() { return {{"$Default", sql_rule("1=1")}}; }

Result<Filter> compile_rule(const Value& description) {
  if (const Table* correlation = table_in(description, "correlation-filter")) {
    const Result<std::string> expression = expression_of({*correlation});
    KOINE_TRY(expression);
    return Filter::compile({FilterLanguage::Rule, *expression});
  }
  const Table* sql = table_in(description, "sql-filter");
  const Value* expression = sql != nullptr ? find_field(*sql, "expression") : nullptr;
  if (expression == nullptr || expression->get_if<std::string>() == nullptr) {
    return Failure{"a rule needs a SQL filter or a correlation filter"};
  }
  const std::string& text = *expression->get_if<std::string>();
  return text == "1=1" ? Filter() : Filter::compile({FilterLanguage::Rule, text});
}

Table rules_of(HostHandle& handle, const Entity& subscription) {
  const std::optional<ByteView> note = subscription.note(handle, "rules");
  return note ? ValueReader().read_table(Item::of({*note})) : default_rules();
}

std::string encode_rules(const Table& rules) {
  return encode_map([&rules](Writer& writer) { put_entries(writer, rules); });
}

Handled set_rules(HostHandle& handle, const Entity& subscription, const Table& rules) {
  const std::string note = encode_rules(rules);
  if (rules.size() > rules_max || note.size() > note_size_max / 2) {
    return refuse(condition::limit_exceeded, "a subscription may have {} rules, of {} bytes in all",
                  rules_max, note_size_max / 2);
  }
  std::vector<Filter> filters;
  for (const Field& rule : rules.empty() ? Table{{"", sql_rule("1=0")}} : rules) {
    const Result<Filter> filter = compile_rule(rule.value);
    if (!filter) {
      return refuse(condition::argument_error, "rule {}: {}", in_quotes(rule.name),
                    filter.error().message);
    }
    filters.push_back(*filter);
  }
  if (std::ranges::any_of(filters, &Filter::takes_everything)) filters.clear();
  const std::string& topic = subscription.queue;
  GroupHandle group = subscription.group_in(handle);
  KOINE_TRY(to_handled(handle.admit_queue_change(topic), topic));
  KOINE_TRY(to_handled(group.consumer_count(), topic));
  KOINE_TRY(to_handled(handle.set_note(topic, subscription.note_name("rules"), note), topic));
  return to_handled(group.set_filters(filters), topic);
}

}  // namespace koine::amqp10::service_bus
