#include <re2/re2.h>

#include <cmath>

#include "admin/catalog/definitions_sections.h"
#include "doors/amqp10/service_bus/rules.h"

// The Config.json of Microsoft's Service Bus emulator.
namespace koine::sections {
namespace {

namespace bus = amqp10::service_bus;

/// As in `PT1M`: ISO 8601, from days down.
std::optional<Millis> read_iso_duration(const JsonObject& properties, std::string_view name) {
  static const RE2 form(
      R"(P(?:(\d{1,9})D)?(?:T(?:(\d{1,9})H)?(?:(\d{1,9})M)?(?:(\d{1,9}(?:\.\d+)?)S)?)?)");
  const std::string text = properties.text_or(name, "");
  if (text.empty()) return std::nullopt;
  std::array<std::string, 4> parts;
  double seconds = 0;
  if (RE2::FullMatch(text, form, parts.data(), &parts[1], &parts[2], &parts[3])) {
    for (std::size_t index = 0; const double unit : {86'400, 3600, 60, 1}) {
      seconds += unit * std::stod("0" + parts.at(index++));
    }
  }
  const Millis duration(std::llround(seconds * 1000));
  if (duration <= Millis(0)) properties.fail(name, "must be a duration such as PT30S or P1D");
  return std::min(duration, duration_max);
}

void read_receiving(const JsonObject& properties, bus::Plan& plan, Definitions& definitions) {
  bus::Settings& settings = plan.entity.settings;
  settings.lock_duration =
      read_iso_duration(properties, "LockDuration").value_or(settings.lock_duration);
  const std::int64_t count = properties.integer_or("MaxDeliveryCount", settings.max_delivery_count);
  if (count < 1 || count > INT32_MAX) properties.fail("MaxDeliveryCount", "must be 1 or more");
  settings.max_delivery_count = static_cast<std::uint32_t>(count);
  settings.requires_session = properties.flag_or("RequiresSession", false);
  settings.dead_letters_to = bus::path_of(properties.text_or("ForwardDeadLetteredMessagesTo", ""));
  plan.dead_letters_expired = properties.flag_or("DeadLetteringOnMessageExpiration", false);
  if (!properties.text_or("ForwardTo", "").empty()) {
    omit(definitions, describe("entity", plan.entity.path(), "/"),
         "ForwardTo is not supported, so its messages stay in it");
  }
}

/// `topic` is null for a queue or a topic.
bus::Plan read_entity(const JsonObject& item, bool is_topic, const bus::Plan* topic,
                      Definitions& definitions) {
  const JsonObject properties = item.object("Properties");
  bus::Plan plan{.is_topic = is_topic,
                 .time_to_live = read_iso_duration(properties, "DefaultMessageTimeToLive")};
  if (item.text("Name").empty()) item.fail("Name", "is empty");
  plan.entity.queue = topic != nullptr ? topic->entity.queue : item.text("Name");
  if (topic != nullptr) plan.entity.group = item.text("Name");
  if (topic != nullptr && topic->time_to_live) {
    plan.time_to_live = std::min(*topic->time_to_live, plan.time_to_live.value_or(duration_max));
  }
  const std::optional<Millis> window =
      read_iso_duration(properties, "DuplicateDetectionHistoryTimeWindow");
  if (properties.flag_or("RequiresDuplicateDetection", false)) {
    plan.entity.settings.duplicate_window = window.value_or(std::chrono::minutes(10));
  }
  if (!is_topic) read_receiving(properties, plan, definitions);
  const std::string subject = describe("entity", plan.entity.path(), "/");
  omit_others(definitions, subject, item,
              {"Name", "Properties", is_topic ? "Subscriptions" : "Rules"});
  omit_others(definitions, subject, properties,
              {"DefaultMessageTimeToLive", "DuplicateDetectionHistoryTimeWindow",
               "RequiresDuplicateDetection", "LockDuration", "MaxDeliveryCount", "RequiresSession",
               "ForwardDeadLetteredMessagesTo", "DeadLetteringOnMessageExpiration", "ForwardTo"});
  return plan;
}

Value read_correlation(const JsonObject& filter) {
  Table fields;
  for (const auto& [key, property] : bus::correlation_fields) {
    const std::string text =
        filter.text_or(property, key == "label" ? filter.text_or("Subject", "") : "");
    if (!text.empty()) fields.push_back({std::string(key), {text}});
  }
  fields.push_back({"properties", {filter.object("Properties").fields()}});
  // A condition that was passed over would let in messages that were not meant.
  for (const std::string& name :
       filter.others({"CorrelationId", "MessageId", "To", "ReplyTo", "Label", "Subject",
                      "SessionId", "ReplyToSessionId", "ContentType", "Properties"})) {
    filter.fail(name, "is not a field of a correlation filter");
  }
  return {Table{{"correlation-filter", {fields}}}};
}

Table read_rules(const JsonObject& subscription, const std::string& path,
                 Definitions& definitions) {
  Table rules;
  for (const JsonObject& item : subscription.objects("Rules")) {
    const JsonObject properties = item.object("Properties");
    const std::string type = properties.text("FilterType");
    if (type != "Sql" && type != "Correlation")
      properties.fail("FilterType", "must be Sql or Correlation");
    if (find_field(rules, item.text("Name")) != nullptr)
      item.fail("Name", "is that of an earlier rule");
    rules.push_back({item.text("Name"),
                     type == "Sql"
                         ? bus::sql_rule(properties.object("SqlFilter").text("SqlExpression"))
                         : read_correlation(properties.object("CorrelationFilter"))});
    if (const Result<Filter> filter = bus::compile_rule(rules.back().value); !filter) {
      properties.fail(type + "Filter", "is not valid: " + filter.error().message);
    }
    if (!properties.object("Action").text_or("SqlExpression", "").empty()) {
      omit(definitions, describe("entity", path, "/"),
           fmt::format("the action of rule '{}' is not supported; its filter applies",
                       rules.back().name));
    }
  }
  return rules.empty() ? bus::default_rules() : rules;
}

}  // namespace

void read_service_bus(const JsonObject& config, Definitions& definitions) {
  std::vector<bus::Plan>& plans = definitions.hosts["/"].entities;
  const std::vector<JsonObject> namespaces = config.objects("Namespaces");
  if (namespaces.size() > 1) config.fail("Namespaces", "may hold only one");
  for (const JsonObject& space : namespaces) {
    for (const JsonObject& queue : space.objects("Queues")) {
      plans.push_back(read_entity(queue, false, nullptr, definitions));
    }
    for (const JsonObject& item : space.objects("Topics")) {
      const bus::Plan topic = plans.emplace_back(read_entity(item, true, nullptr, definitions));
      for (const JsonObject& subscription : item.objects("Subscriptions")) {
        bus::Plan& plan = plans.emplace_back(read_entity(subscription, false, &topic, definitions));
        plan.rules = read_rules(subscription, plan.entity.path(), definitions);
      }
    }
    omit_others(definitions, "the namespace", space, {"Name", "Queues", "Topics"});
  }
  omit_others(definitions, "UserConfig", config, {"Namespaces", "Logging"});
}

}  // namespace koine::sections
