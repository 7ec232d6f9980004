#include "doors/amqp10/artemis_subscription.h"

#include "access/group_handle.h"
#include "core/group_notes.h"

namespace koine::amqp10::artemis {
namespace {

std::string mark_of(std::string_view subscription) {
  return group_note_prefix(subscription) + "jms";
}

bool is_marked(HostHandle& handle, const Address& address) {
  const Answer<QueueInfo> topic = handle.peek_queue(address.queue);
  return topic && topic->notes->contains(mark_of(address.group));
}

}  // namespace

std::optional<std::string> topic_of(HostHandle& handle, std::string_view subscription) {
  return handle.queue_with_note(mark_of(subscription));
}

Handled provide_subscription(HostHandle& handle, const Address& address, bool is_durable,
                             const Filter& selector) {
  const std::span<const Filter> wanted(&selector, selector.takes_everything() ? 0 : 1);
  GroupHandle group(handle, address.queue, address.group);
  if (const auto filters = group.filters()) {
    if (std::ranges::equal(*filters, wanted) || !is_marked(handle, address)) return {};
    KOINE_TRY(end_subscription(handle, address));
  } else if (const auto other = is_durable ? topic_of(handle, address.group) : std::nullopt) {
    KOINE_TRY(end_subscription(handle, {*other, address.group}));
  }
  KOINE_TRY(to_handled(handle.ensure_group(address.queue, address.group, {.durable = is_durable}),
                       address.group));
  Answer<void> outcome = group.set_note(mark_of(address.group), "");
  if (outcome) outcome = handle.filter_group(address.queue, address.group, selector);
  if (!outcome) std::ignore = handle.delete_group(address.queue, address.group);
  return to_handled(outcome, address.group);
}

Handled end_subscription(HostHandle& handle, const Address& address) {
  if (!is_marked(handle, address)) return {};
  const Answer<std::size_t> consumers =
      GroupHandle(handle, address.queue, address.group).consumer_count();
  if (consumers && *consumers > 0) {
    return refuse(condition::locked, "subscription {} is in use", in_quotes(address.group));
  }
  return to_handled(handle.delete_group(address.queue, address.group), address.queue);
}

}  // namespace koine::amqp10::artemis
