#include <algorithm>

#include "doors/sqs/actions.h"
#include "doors/sqs/settings.h"
#include "wire/sqs/address.h"

namespace koine::sqs {
namespace {

/// Every attribute that there is. One that this queue does not have is empty.
std::map<std::string_view, std::string> attributes_of(const Call& call, const Target& queue) {
  const QueueInfo& info = queue.info;
  std::map<std::string_view, std::string> attributes{
      {"QueueArn", queue_arn(call.region, queue.name)},
      {"ApproximateNumberOfMessages", std::to_string(info.ready_count)},
      {"ApproximateNumberOfMessagesNotVisible", std::to_string(info.leased_count)},
      {"ApproximateNumberOfMessagesDelayed", std::to_string(info.delayed_count)},
      {"FifoQueue", queue.is_fifo() ? "true" : ""}};
  for (const QueueSetting* stamp : {&setting::created_at, &setting::modified_at}) {
    attributes[stamp->name()] = stamp->text_in(info);
  }
  for (const QueueSetting* it : setting::all) {
    attributes[it->name()] = it->is_for_fifo && !queue.is_fifo() ? "" : it->text_in(info);
  }
  return attributes;
}

}  // namespace

Handled get_queue_attributes(Call& call) {
  const OrFault<Target> queue = inspect_target(call);
  KOINE_TRY(queue);
  auto attributes = attributes_of(call, *queue);
  const std::span<const Node> names = call.input.children_of("AttributeNames");
  for (const Node& name : names) {
    if (name.text != "All" && !attributes.contains(name.text)) return unknown_attribute(name.text);
  }
  std::erase_if(attributes, [names](const auto& attribute) {
    return attribute.second.empty() || std::ranges::none_of(names, [&](const Node& name) {
             return name.text == "All" || name.text == attribute.first;
           });
  });
  if (attributes.empty()) return {};
  call.reply.open_map("Attributes", "Attribute");
  for (const auto& [name, value] : attributes) call.reply.add_entry(name, value);
  call.reply.close();
  return {};
}

Handled set_queue_attributes(Call& call) {
  const OrFault<Target> queue = target_to_change(call);
  KOINE_TRY(queue);
  const Node* attributes = call.input.find("Attributes");
  if (attributes == nullptr) return missing_parameter("Attributes");
  if (const Node* fifo = attributes->find("FifoQueue");
      fifo != nullptr && parse_flag(fifo->text) != queue->is_fifo()) {
    return invalid_attribute_value("FifoQueue", "Modifying queue type is not supported.");
  }
  const OrFault<Changes> changes = read_changes(call, queue->name, queue->is_fifo());
  KOINE_TRY(changes);
  return apply_changes(call, queue->name, *changes);
}

}  // namespace koine::sqs
