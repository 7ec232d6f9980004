#include "doors/sqs/actions.h"

#include <algorithm>
#include <array>

namespace koine::sqs {

const Action* find_action(std::string_view name) {
  static constexpr std::array<Action, 23> actions{{
      {"CreateQueue", create_queue, true},
      {"DeleteQueue", delete_queue},
      {"GetQueueUrl", get_queue_url, true},
      {"ListQueues", list_queues, true},
      {"ListDeadLetterSourceQueues", list_dead_letter_source_queues, true},
      {"PurgeQueue", purge_queue},
      {"GetQueueAttributes", get_queue_attributes, true},
      {"SetQueueAttributes", set_queue_attributes},
      {"SendMessage", send_message, true},
      {"SendMessageBatch", send_message_batch, true},
      {"ReceiveMessage", receive_message, true},
      {"DeleteMessage", delete_message},
      {"DeleteMessageBatch", delete_message_batch, true},
      {"ChangeMessageVisibility", change_message_visibility},
      {"ChangeMessageVisibilityBatch", change_message_visibility_batch, true},
      {"StartMessageMoveTask", start_message_move_task, true},
      {"CancelMessageMoveTask", cancel_message_move_task, true},
      {"ListMessageMoveTasks", list_message_move_tasks, true},
      {"TagQueue", tag_queue},
      {"UntagQueue", untag_queue},
      {"ListQueueTags", list_queue_tags, true},
      {"AddPermission", add_permission},
      {"RemovePermission", remove_permission},
  }};
  const auto* found = std::ranges::find(actions, name, &Action::name);
  return found != actions.end() ? found : nullptr;
}

}  // namespace koine::sqs
