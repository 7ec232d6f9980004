#pragma once

#include "doors/sqs/call.h"

namespace koine::sqs {

struct Action {
  std::string_view name;
  Handled (*run)(Call&) = nullptr;
  /// Whether its XML has an element for a result.
  bool has_result = false;
};

/// Null if there is none of that name.
[[nodiscard]] const Action* find_action(std::string_view name);

// queues.cpp
Handled create_queue(Call& call);
Handled delete_queue(Call& call);
Handled get_queue_url(Call& call);
Handled list_queues(Call& call);
Handled list_dead_letter_source_queues(Call& call);
Handled purge_queue(Call& call);

// queue_attributes.cpp
Handled get_queue_attributes(Call& call);
Handled set_queue_attributes(Call& call);

// send.cpp
Handled send_message(Call& call);
Handled send_message_batch(Call& call);

// receive.cpp
Handled receive_message(Call& call);

// settle.cpp
Handled delete_message(Call& call);
Handled delete_message_batch(Call& call);
Handled change_message_visibility(Call& call);
Handled change_message_visibility_batch(Call& call);

// move_tasks.cpp
Handled start_message_move_task(Call& call);
Handled cancel_message_move_task(Call& call);
Handled list_message_move_tasks(Call& call);

// tags.cpp
Handled tag_queue(Call& call);
Handled untag_queue(Call& call);
Handled list_queue_tags(Call& call);

// permissions.cpp
Handled add_permission(Call& call);
Handled remove_permission(Call& call);

}  // namespace koine::sqs
