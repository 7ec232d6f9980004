#include <fmt/core.h>

#include <algorithm>

#include "doors/sqs/actions.h"
#include "doors/sqs/settings.h"
#include "wire/sqs/address.h"
#include "wire/sqs/characters.h"

namespace koine::sqs {
namespace {

constexpr std::size_t label_size_max = 80;
constexpr std::size_t granted_action_count_max = 7;
constexpr std::size_t statement_count_max = 20;

constexpr std::array<std::string_view, 9> grantable_actions{
    "*",           "ChangeMessageVisibility",    "DeleteMessage", "GetQueueAttributes",
    "GetQueueUrl", "ListDeadLetterSourceQueues", "PurgeQueue",    "ReceiveMessage",
    "SendMessage"};

/// A queue's `Policy`, taken apart so that its statements can change.
class AccessPolicy {
 public:
  explicit AccessPolicy(const QueueInfo& queue) {
    const OrFault<Node> policy = document_.read_json(setting::policy.text_in(queue));
    if (!policy) return;
    for (const Node& member : policy->children()) {
      if (member.name != "Statement") {
        members_.push_back(member);
      } else if (member.kind == Node::Kind::List) {
        statements.assign(member.children().begin(), member.children().end());
      } else {
        statements = {member};
      }
    }
  }

  /// Empty if no statement is left.
  std::string to_text(std::string_view id) {
    if (statements.empty()) return {};
    if (members_.empty()) {
      members_ = {{Node::Kind::String, "Version", "2012-10-17"}, {Node::Kind::String, "Id", id}};
    }
    members_.push_back({Node::Kind::List, "Statement", {}, statements.data(), statements.size()});
    return to_json({Node::Kind::Object, {}, {}, members_.data(), members_.size()});
  }

  std::vector<Node>::iterator find(std::string_view label) {
    return std::ranges::find(statements, label, [](const Node& it) { return it.text_of("Sid"); });
  }

  std::vector<Node> statements;

 private:
  Document document_;
  std::vector<Node> members_;
};

/// As AWS shows them: one value by itself, and several in a list.
std::string json_of_values(std::span<const Node> values, std::string_view prefix,
                           std::string_view suffix) {
  std::string json;
  for (const Node& value : values) {
    json += fmt::format(R"({}"{}{}{}")", json.empty() ? "" : ",", prefix, value.text, suffix);
  }
  return values.size() == 1 ? json : fmt::format("[{}]", json);
}

Handled check_grant(std::span<const Node> accounts, std::span<const Node> actions) {
  if (actions.empty()) return missing_parameter("Actions");
  if (accounts.empty()) return invalid_parameter("PrincipalId", "[]", "Unable to verify.");
  for (const Node& account : accounts) {
    if (!is_identifier(account.text, label_size_max, "*")) {
      return invalid_parameter("PrincipalId", account.text, "Unable to verify.");
    }
  }
  if (actions.size() > granted_action_count_max) {
    return Fault{FaultKind::OverLimit, fmt::format("{} Actions were found, maximum allowed is {}.",
                                                   actions.size(), granted_action_count_max)};
  }
  for (const Node& action : actions) {
    if (std::ranges::find(grantable_actions, action.text) != grantable_actions.end()) continue;
    return invalid_parameter("ActionName", fmt::format("SQS:{}", action.text),
                             "Only the queue owner is allowed to invoke this action.");
  }
  return {};
}

Handled keep_policy(const Call& call, const Target& queue, AccessPolicy& policy) {
  const std::string id = queue_arn(call.region, queue.name) + "/SQSDefaultPolicy";
  return apply_changes(call, queue.name, {{&setting::policy, policy.to_text(id)}});
}

}  // namespace

Handled add_permission(Call& call) {
  const OrFault<Target> queue = target_to_change(call);
  KOINE_TRY(queue);
  const OrFault<std::string_view> label = call.input.required("Label");
  KOINE_TRY(label);
  if (!is_identifier(*label, label_size_max)) {
    return invalid_parameter("Label", *label, "It may have 80 letters, digits, '-' and '_'.");
  }
  const std::span<const Node> accounts = call.input.children_of("AWSAccountIds");
  const std::span<const Node> actions = call.input.children_of("Actions");
  KOINE_TRY(check_grant(accounts, actions));
  AccessPolicy policy(queue->info);
  if (policy.find(*label) != policy.statements.end()) {
    return invalid_parameter("Label", *label, "Already exists.");
  }
  if (policy.statements.size() >= statement_count_max) {
    return Fault{FaultKind::OverLimit, "A policy may have 20 statements."};
  }
  const std::string statement = fmt::format(
      R"({{"Sid":"{}","Effect":"Allow","Principal":{{"AWS":{}}},"Action":{},"Resource":{}}})",
      *label, json_of_values(accounts, "arn:aws:iam::", ":root"),
      json_of_values(actions, "SQS:", ""),
      to_json({Node::Kind::String, {}, queue_arn(call.region, queue->name)}));
  // A literal is written as it stands.
  policy.statements.push_back({Node::Kind::Literal, {}, statement});
  return keep_policy(call, *queue, policy);
}

Handled remove_permission(Call& call) {
  const OrFault<Target> queue = target_to_change(call);
  KOINE_TRY(queue);
  const OrFault<std::string_view> label = call.input.required("Label");
  KOINE_TRY(label);
  AccessPolicy policy(queue->info);
  const auto found = policy.find(*label);
  if (found == policy.statements.end()) {
    return invalid_parameter("Label", *label, "can't find label on existing policy.");
  }
  policy.statements.erase(found);
  return keep_policy(call, *queue, policy);
}

}  // namespace koine::sqs
