#include <fmt/core.h>

#include <algorithm>

#include "base/base64.h"
#include "doors/sqs/actions.h"
#include "doors/sqs/redrive_policy.h"
#include "doors/sqs/settings.h"
#include "doors/sqs/tags.h"
#include "wire/sqs/address.h"
#include "wire/sqs/characters.h"

namespace koine::sqs {
namespace {

constexpr std::size_t queue_name_size_max = 80;
constexpr std::int64_t page_size_max = 1000;

Handled check_queue_name(std::string_view name, bool is_fifo) {
  const std::string_view stem = name.substr(0, name.size() - (is_fifo ? fifo_suffix.size() : 0));
  if (name.size() <= queue_name_size_max && (!is_fifo || name.ends_with(fifo_suffix)) &&
      is_identifier(stem, queue_name_size_max)) {
    return {};
  }
  return Fault{FaultKind::InvalidParameterValue,
               is_fifo ? "The name of a FIFO queue can only include alphanumeric characters, "
                         "hyphens, or underscores, must end with .fifo suffix and be 1 to 80 in "
                         "length."
                       : "Can only include alphanumeric characters, hyphens, or underscores. 1 to "
                         "80 in length"};
}

/// Nothing if the request does not say.
OrFault<std::optional<bool>> wants_fifo(const Call& call) {
  const Node* attributes = call.input.find("Attributes");
  const Node* fifo = attributes != nullptr ? attributes->find("FifoQueue") : nullptr;
  if (fifo == nullptr) return std::nullopt;
  if (const std::optional<bool> flag = parse_flag(fifo->text)) return flag;
  return invalid_attribute_value("FifoQueue");
}

Handled furnish(const Call& call, std::string_view name, Changes changes) {
  const Node* tags = call.input.find("tags");
  KOINE_TRY(
      add_tags(call, name, tags != nullptr ? tags->children() : call.input.children_of("Tags")));
  changes[&setting::created_at] = timestamp_of(call);
  return apply_changes(call, name, changes);
}

Handled create_new(const Call& call, std::string_view name, bool is_fifo) {
  KOINE_TRY(check_queue_name(name, is_fifo));
  const OrFault<Changes> changes = read_changes(call, name, is_fifo);
  KOINE_TRY(changes);
  // Other doors' clients may then declare it as they like.
  QueueSpec spec{.implicit = true};
  if (is_fifo) spec.order = PartitionOrder::ByKey;
  KOINE_TRY(handled(call, call.handle.create_queue(name, spec)));
  Handled furnished = furnish(call, name, *changes);
  if (!furnished) std::ignore = call.handle.delete_queue(name);
  return furnished;
}

Handled create_again(const Call& call, const Target& queue, std::optional<bool> is_fifo) {
  const auto conflict = [](std::string_view attribute) {
    return Fault{FaultKind::QueueNameExists,
                 fmt::format("A queue already exists with the same name and a different value for "
                             "attribute {}",
                             attribute)};
  };
  if (is_fifo && is_fifo != queue.is_fifo()) return conflict("FifoQueue");
  const OrFault<Changes> changes = read_changes(call, queue.name, queue.is_fifo());
  KOINE_TRY(changes);
  // Another door made it, and no SQS client has had a say yet.
  if (setting::modified_at.text_in(queue.info) == setting::modified_at.fallback) {
    const bool is_plain = changes->empty() && call.input.find("tags") == nullptr &&
                          call.input.find("Tags") == nullptr;
    if (is_plain) return {};
    KOINE_TRY(handled(call, call.handle.admit_queue_change(queue.name)));
    return furnish(call, queue.name, *changes);
  }
  for (const auto& [changed, value] : *changes) {
    if (changed->text_in(queue.info) != value) return conflict(changed->name());
  }
  return {};
}

/// Lists the queues that `is_listed` accepts, a page at a time, in the order of their names.
Handled list_urls(const Call& call, std::string_view list_name, bool may_omit,
                  const std::function<bool(std::string_view, const QueueInfo&)>& is_listed) {
  const auto asked_size = call.input.integer("MaxResults", 1, page_size_max);
  KOINE_TRY(asked_size);
  const std::string_view token = call.input.text_of("NextToken");
  const std::optional<std::string> after = decode_base64(token);
  if (!after) return invalid_parameter("NextToken", token, "It is not from an earlier page.");
  std::vector<std::string> names;
  call.handle.for_each_queue([&](std::string_view name, const QueueInfo& info) {
    if (name > *after && !info.spec->exclusive && is_listed(name, info)) names.emplace_back(name);
  });
  if (names.empty() && may_omit) return {};
  const auto size = std::min<std::int64_t>(asked_size->value_or(page_size_max), std::ssize(names));
  std::ranges::partial_sort(names, names.begin() + size);
  call.reply.open_list(list_name, "QueueUrl");
  for (const std::string& name : std::span(names).first(size)) {
    call.reply.add_item(call.url_of(name));
  }
  call.reply.close();
  if (*asked_size && size < std::ssize(names)) {
    call.reply.add("NextToken", encode_base64(names[size - 1]));
  }
  return {};
}

}  // namespace

Handled create_queue(Call& call) {
  const std::string name(call.input.text_of("QueueName"));
  if (call.input.find("QueueName") == nullptr) return missing_parameter("QueueName");
  const OrFault<std::optional<bool>> is_fifo = wants_fifo(call);
  KOINE_TRY(is_fifo);
  const OrFault<Target> existing = inspect_queue(call, name);
  if (!existing && existing.error().kind != FaultKind::QueueDoesNotExist) return existing.error();
  KOINE_TRY(existing ? create_again(call, *existing, *is_fifo)
                     : create_new(call, name, is_fifo->value_or(false)));
  call.reply.add("QueueUrl", call.url_of(name));
  return {};
}

Handled delete_queue(Call& call) {
  const OrFault<std::string> name = queue_named_by(call);
  KOINE_TRY(name);
  return handled(call, call.handle.delete_queue(*name));
}

Handled purge_queue(Call& call) {
  const OrFault<Target> queue = target_of(call);
  KOINE_TRY(queue);
  return handled(call, call.handle.purge_queue(queue->name, PurgeScope::Everything));
}

Handled get_queue_url(Call& call) {
  const OrFault<std::string_view> name = call.input.required("QueueName");
  KOINE_TRY(name);
  KOINE_TRY(handled(call, call.handle.check_any_right(*name)));
  const Answer<QueueInfo> queue = call.handle.find_queue(*name);
  // An exclusive queue can be sent to, which is how a reply reaches another door's client.
  if (!queue && queue.error() != Error::QueueLocked) return to_fault(queue.error(), call.handle);
  call.reply.add("QueueUrl", call.url_of(*name));
  return {};
}

Handled list_queues(Call& call) {
  const std::string_view prefix = call.input.text_of("QueueNamePrefix");
  return list_urls(call, "QueueUrls", true, [prefix](std::string_view name, const QueueInfo&) {
    return name.starts_with(prefix);
  });
}

Handled list_dead_letter_source_queues(Call& call) {
  const OrFault<Target> queue = inspect_target(call);
  KOINE_TRY(queue);
  return list_urls(call, "queueUrls", false, [&queue](std::string_view, const QueueInfo& source) {
    return sends_dead_letters_to(source, queue->name);
  });
}

}  // namespace koine::sqs
