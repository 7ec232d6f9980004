#include "doors/sqs/settings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "doors/sqs/redrive_policy.h"
#include "wire/http/message.h"

namespace koine::sqs {
namespace {

constexpr std::size_t setting_size_max = 32 * kibibyte;

OrFault<std::string> usual_form(const QueueSetting& setting, std::string_view text) {
  if (text.size() > setting_size_max) return invalid_attribute_value(setting.name(), "Too long.");
  switch (setting.type) {
    case QueueSetting::Type::Integer:
      if (const auto number = parse_integer<std::int64_t>(text);
          number && *number >= setting.min && *number <= setting.max) {
        return std::to_string(*number);
      }
      break;
    case QueueSetting::Type::Flag:
      if (const auto flag = parse_flag(text)) return *flag ? "true" : "false";
      break;
    case QueueSetting::Type::Choice:
      if (text == setting.fallback || text == setting.alternative) return std::string(text);
      break;
    case QueueSetting::Type::Text: return std::string(text);
    case QueueSetting::Type::Json:
      if (text.empty()) return std::string();
      Document document;
      const OrFault<Node> parsed = document.read_json(text);
      if (!parsed) return invalid_attribute_value(setting.name(), parsed.error().message);
      return parsed->children().empty() ? "" : to_json(*parsed);
  }
  return invalid_attribute_value(setting.name());
}

/// A client that asks for protection must not be left thinking that it has it.
Handled refuse_protection(const QueueSetting& changed, std::string_view value) {
  if ((&changed == &setting::kms_key && !value.empty()) ||
      (&changed == &setting::managed_encryption && value == "true")) {
    return invalid_attribute_value(changed.name(), "This broker does not encrypt its queues.");
  }
  if (&changed == &setting::policy && value.find(R"("Effect":"Deny")") != std::string_view::npos) {
    return invalid_attribute_value(changed.name(),
                                   "A statement cannot deny: rights come from the broker's users.");
  }
  return {};
}

Handled apply_to_rules(const Call& call, std::string_view queue, const Changes& changes) {
  const auto retention = changes.find(&setting::retention);
  const auto redrive = changes.find(&setting::redrive_policy);
  if (retention == changes.end() && redrive == changes.end()) return {};
  const Answer<QueueInfo> info = call.handle.peek_queue(queue);
  KOINE_TRY(handled(call, info));
  QueueRules rules = info->spec->rules;
  if (retention != changes.end()) {
    rules.max_age = std::chrono::seconds(parse_integer<int>(retention->second).value());
  }
  if (redrive != changes.end()) apply_redrive_policy(redrive->second, rules);
  const Answer<void> set = call.handle.set_rules(queue, rules);
  if (set || set.error() != Error::QueueInUse) return handled(call, set);
  return invalid_attribute_value(setting::redrive_policy.name(),
                                 "It cannot be removed while dead letters wait to be moved.");
}

/// So that no message of a FIFO queue overtakes one that has the longer delay.
Handled note_shorter_delay(const Call& call, std::string_view queue, const Changes& changes) {
  const auto delay = changes.find(&setting::delay);
  if (delay == changes.end()) return {};
  const OrFault<Target> target = inspect_queue(call, std::string(queue));
  KOINE_TRY(target);
  const QueueInfo& info = target->info;
  const std::chrono::seconds before(setting::delay.number_in(info));
  if (!target->is_fifo() || parse_integer<int>(delay->second) >= before.count()) return {};
  const std::int64_t until =
      info.delayed_count == 0
          ? 0
          : std::max<std::int64_t>((call.handle.wall_time() + before).time_since_epoch().count(),
                                   setting::held_until.number_in(info));
  const std::string text = std::to_string(until);
  return handled(call, call.handle.set_note(queue, setting::held_until.note, text));
}

}  // namespace

std::string_view QueueSetting::text_in(const QueueInfo& queue) const {
  if (queue.notes == nullptr) return fallback;
  const auto found = queue.notes->find(note);
  return found != queue.notes->end() ? found->second : fallback;
}

std::int64_t QueueSetting::number_in(const QueueInfo& queue) const {
  return std::clamp(parse_integer<std::int64_t>(text_in(queue)).value_or(min), min, max);
}

OrFault<Changes> read_changes(const Call& call, std::string_view queue, bool is_fifo) {
  Changes changes;
  for (const Node& attribute : call.input.children_of("Attributes")) {
    if (attribute.name == "FifoQueue") continue;
    const auto* found = std::ranges::find(setting::all, attribute.name, &QueueSetting::name);
    if (found == setting::all.end()) return unknown_attribute(attribute.name);
    if ((*found)->is_for_fifo && !is_fifo) return unknown_attribute(attribute.name);
    // Or one request could have a policy checked thousands of times.
    if (changes.contains(*found)) return invalid_attribute_value(attribute.name, "Given twice.");
    if (!attribute.children().empty()) return invalid_attribute_value(attribute.name);
    OrFault<std::string> value = usual_form(**found, attribute.text);
    KOINE_TRY(value);
    KOINE_TRY(refuse_protection(**found, *value));
    if (*found == &setting::redrive_policy && !value->empty()) {
      value = check_redrive_policy(call, *value, queue, is_fifo);
      KOINE_TRY(value);
    }
    if (*found == &setting::redrive_allow_policy && !value->empty()) {
      KOINE_TRY(check_redrive_allow_policy(*value));
    }
    changes[*found] = std::move(*value);
  }
  return changes;
}

Handled apply_changes(const Call& call, std::string_view queue, const Changes& changes) {
  KOINE_TRY(apply_to_rules(call, queue, changes));
  KOINE_TRY(note_shorter_delay(call, queue, changes));
  for (const auto& [changed, value] : changes) {
    const auto kept = value.empty() ? std::nullopt : std::optional<std::string_view>(value);
    KOINE_TRY(handled(call, call.handle.set_note(queue, changed->note, kept)));
  }
  return handled(call, call.handle.set_note(queue, setting::modified_at.note, timestamp_of(call)));
}

std::string timestamp_of(const Call& call) {
  return std::to_string(call.handle.wall_time().time_since_epoch() / std::chrono::seconds(1));
}

std::optional<bool> parse_flag(std::string_view text) {
  if (http::equals_in_any_case(text, "true")) return true;
  if (http::equals_in_any_case(text, "false")) return false;
  return std::nullopt;
}

Fault invalid_attribute_value(std::string_view name, std::string_view reason) {
  return {FaultKind::InvalidAttributeValue,
          fmt::format("Invalid value for the parameter {}.{}{}", name,
                      reason.empty() ? "" : " Reason: ", reason)};
}

Fault unknown_attribute(std::string_view name) {
  return {FaultKind::InvalidAttributeName, fmt::format("Unknown Attribute {}.", excerpt(name))};
}

}  // namespace koine::sqs
