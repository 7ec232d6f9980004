#include <fmt/core.h>

#include "base/base64.h"
#include "base/text.h"
#include "doors/sqs/actions.h"
#include "wire/sqs/address.h"

namespace koine::sqs {
namespace {

constexpr std::int64_t move_rate_max = 500;
constexpr std::int64_t listed_task_count_max = 10;

OrFault<Target> queue_at_arn(const Call& call, std::string_view parameter) {
  const OrFault<std::string_view> arn = call.input.required(parameter);
  KOINE_TRY(arn);
  const std::optional<std::string_view> name = queue_in_arn(*arn);
  if (!name) return invalid_parameter(parameter, *arn, "It is not the ARN of a queue.");
  OrFault<Target> queue = inspect_queue(call, std::string(*name));
  if (queue || queue.error().kind != FaultKind::QueueDoesNotExist) return queue;
  return Fault{FaultKind::ResourceNotFound,
               fmt::format("The resource that you specified for the {} parameter doesn't exist.",
                           parameter)};
}

std::string task_handle(std::string_view source, std::uint64_t id) {
  return encode_base64(fmt::format("{} {}", id, source));
}

std::string_view status_name(RedriveStatus status) {
  switch (status) {
    case RedriveStatus::Running: return "RUNNING";
    case RedriveStatus::Completed: return "COMPLETED";
    case RedriveStatus::Cancelled: return "CANCELLED";
    case RedriveStatus::Failed: return "FAILED";
  }
  KOINE_UNREACHABLE();
}

void add_task(const Call& call, std::string_view source, const RedriveInfo& task) {
  Reply& reply = call.reply;
  reply.open_item();
  if (task.status == RedriveStatus::Running) reply.add("TaskHandle", task_handle(source, task.id));
  reply.add("Status", status_name(task.status));
  reply.add("SourceArn", queue_arn(call.region, source));
  if (const auto& destination = task.spec.destination) {
    reply.add("DestinationArn", queue_arn(call.region, *destination));
  }
  if (const auto rate = task.spec.messages_per_second) {
    reply.add_number("MaxNumberOfMessagesPerSecond", *rate);
  }
  reply.add_number("ApproximateNumberOfMessagesMoved", task.moved_count);
  reply.add_number("ApproximateNumberOfMessagesToMove", task.planned_count);
  if (task.status == RedriveStatus::Failed) reply.add("FailureReason", task.failure);
  reply.add_number("StartedTimestamp", task.started_at.time_since_epoch().count());
  reply.close();
}

}  // namespace

Handled start_message_move_task(Call& call) {
  const OrFault<Target> source = queue_at_arn(call, "SourceArn");
  KOINE_TRY(source);
  const auto rate = call.input.integer("MaxNumberOfMessagesPerSecond", 1, move_rate_max);
  KOINE_TRY(rate);
  RedriveSpec spec;
  if (*rate) spec.messages_per_second = static_cast<std::uint32_t>(**rate);
  if (!call.input.text_of("DestinationArn").empty()) {
    const OrFault<Target> destination = queue_at_arn(call, "DestinationArn");
    KOINE_TRY(destination);
    if (destination->is_fifo() != source->is_fifo() || destination->name == source->name) {
      return invalid_parameter("DestinationArn", call.input.text_of("DestinationArn"),
                               "It must be another queue of the same type as the source.");
    }
    spec.destination = destination->name;
  }
  const Answer<RedriveInfo> task = call.handle.start_redrive(source->name, spec);
  if (!task && task.error() == Error::QueueInUse) {
    return Fault{FaultKind::InvalidParameterValue,
                 "There is already a task running. Only one active task is allowed for a source "
                 "queue arn at a given time."};
  }
  KOINE_TRY(handled(call, task));
  call.reply.add("TaskHandle", task_handle(source->name, task->id));
  return {};
}

Handled cancel_message_move_task(Call& call) {
  const OrFault<std::string_view> handle = call.input.required("TaskHandle");
  KOINE_TRY(handle);
  const std::string text = decode_base64(*handle).value_or("");
  const std::size_t space = text.find(' ');
  const auto id = parse_integer<std::uint64_t>(std::string_view(text).substr(0, space));
  if (!id || space == std::string::npos) {
    return invalid_parameter("TaskHandle", *handle, "It is not the handle of a task.");
  }
  const auto task = call.handle.cancel_redrive(text.substr(space + 1), *id);
  if (task ? !*task : task.error() == Error::QueueNotFound) {
    return Fault{FaultKind::ResourceNotFound, "Task does not exist, or is not running."};
  }
  KOINE_TRY(handled(call, task));
  call.reply.add_number("ApproximateNumberOfMessagesMoved", (*task)->moved_count);
  return {};
}

Handled list_message_move_tasks(Call& call) {
  const OrFault<Target> source = queue_at_arn(call, "SourceArn");
  KOINE_TRY(source);
  const auto count = call.input.integer("MaxResults", 1, listed_task_count_max);
  KOINE_TRY(count);
  Answer<std::vector<RedriveInfo>> tasks = call.handle.redrives_of(source->name);
  KOINE_TRY(handled(call, tasks));
  tasks->resize(std::min<std::size_t>(tasks->size(), count->value_or(1)));
  call.reply.open_list("Results", "ListMessageMoveTasksResultEntry");
  for (const RedriveInfo& task : *tasks) add_task(call, source->name, task);
  call.reply.close();
  return {};
}

}  // namespace koine::sqs
