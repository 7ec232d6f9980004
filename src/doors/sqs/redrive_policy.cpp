#include "doors/sqs/redrive_policy.h"

#include <algorithm>

#include "base/text.h"
#include "doors/sqs/settings.h"
#include "wire/sqs/address.h"

namespace koine::sqs {
namespace {

constexpr std::uint32_t receive_count_max = 1000;
constexpr std::uint32_t default_receive_count = 10;
constexpr std::size_t allowed_source_count_max = 10;

/// 0 if it is not a number.
std::uint32_t receive_count_in(const Node& policy) {
  const Node* count = policy.find("maxReceiveCount");
  if (count == nullptr) return default_receive_count;
  return parse_integer<std::uint32_t>(count->text).value_or(0);
}

bool allows_source(const QueueInfo& target, std::string_view source) {
  Document document;
  const OrFault<Node> policy = document.read_json(setting::redrive_allow_policy.text_in(target));
  if (!policy || policy->text_of("redrivePermission") == "allowAll") return true;
  return std::ranges::any_of(policy->children_of("sourceQueueArns"), [source](const Node& arn) {
    return queue_in_arn(arn.text) == source;
  });
}

}  // namespace

OrFault<std::string> check_redrive_policy(const Call& call, std::string_view json,
                                          std::string_view queue, bool is_fifo) {
  const auto invalid = [json](std::string_view reason) {
    return invalid_parameter("RedrivePolicy", json, reason);
  };
  Document document;
  const OrFault<Node> policy = document.read_json(json);
  KOINE_TRY(policy);
  const std::string_view arn = policy->text_of("deadLetterTargetArn");
  const std::optional<std::string_view> name = queue_in_arn(arn);
  if (!name) return invalid("deadLetterTargetArn is missing, or is not the ARN of a queue.");
  const std::uint32_t count = receive_count_in(*policy);
  if (count < 1 || count > receive_count_max) {
    return invalid("maxReceiveCount must be from 1 to 1000.");
  }
  if (name == queue) return invalid("A queue cannot be its own dead-letter queue.");
  const OrFault<Target> target = inspect_queue(call, std::string(*name));
  if (!target && target.error().kind == FaultKind::QueueDoesNotExist) {
    return invalid("Dead letter target does not exist.");
  }
  KOINE_TRY(target);
  if (target->is_fifo() != is_fifo) {
    return invalid("Dead-letter queue must be same type of queue as the source.");
  }
  if (!allows_source(target->info, queue)) {
    return invalid("The RedriveAllowPolicy of the dead-letter queue does not allow this source.");
  }
  const std::string count_text = std::to_string(count);
  const std::array members{Node{Node::Kind::String, "deadLetterTargetArn", arn},
                           Node{Node::Kind::Literal, "maxReceiveCount", count_text}};
  return to_json({Node::Kind::Object, {}, {}, members.data(), members.size()});
}

Handled check_redrive_allow_policy(std::string_view json) {
  Document document;
  const OrFault<Node> policy = document.read_json(json);
  KOINE_TRY(policy);
  const std::string_view permission = policy->text_of("redrivePermission");
  const std::size_t count = policy->children_of("sourceQueueArns").size();
  const bool is_valid = permission == "byQueue"
                            ? count >= 1 && count <= allowed_source_count_max
                            : count == 0 && (permission == "allowAll" || permission == "denyAll");
  if (is_valid) return {};
  return invalid_parameter(
      "RedriveAllowPolicy", json,
      "redrivePermission must be allowAll, denyAll, or byQueue with 1 to 10 sourceQueueArns.");
}

void apply_redrive_policy(std::string_view json, QueueRules& rules) {
  rules.dead_letter_exchange.reset();
  rules.dead_letter_key.reset();
  rules.delivery_limit.reset();
  if (json.empty()) return;
  Document document;
  const OrFault<Node> policy = document.read_json(json);
  rules.dead_letter_exchange = "";
  rules.dead_letter_key = queue_in_arn(policy->text_of("deadLetterTargetArn"));
  rules.delivery_limit = receive_count_in(*policy) - 1;
}

bool sends_dead_letters_to(const QueueInfo& source, std::string_view target) {
  const QueueRules& rules = source.spec->rules;
  return rules.dead_letter_exchange == "" && rules.dead_letter_key == target;
}

}  // namespace koine::sqs
