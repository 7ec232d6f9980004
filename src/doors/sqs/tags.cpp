#include "doors/sqs/tags.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/byte_reader.h"
#include "doors/sqs/actions.h"
#include "doors/sqs/settings.h"

namespace koine::sqs {
namespace {

constexpr std::size_t tag_count_max = 50;
constexpr std::size_t tag_key_length_max = 128;
constexpr std::size_t tag_value_length_max = 256;

/// Holds each key and value, after its length.
constexpr QueueSetting tags_note{"sqs.Tags", QueueSetting::Type::Text};

using Tags = std::map<std::string, std::string, std::less<>>;

Tags tags_of(const QueueInfo& queue) {
  Tags tags;
  for (ByteReader reader(tags_note.text_in(queue)); !reader.at_end();) {
    const std::string key(reader.get_sized());
    tags[key] = reader.get_sized();
  }
  return tags;
}

Handled keep_tags(const Call& call, std::string_view queue, const Tags& tags) {
  Buffer bytes;
  for (const auto& [key, value] : tags) {
    bytes.put_sized(key);
    bytes.put_sized(value);
  }
  const auto note = tags.empty() ? std::nullopt : std::optional(bytes.view());
  return handled(call, call.handle.set_note(queue, tags_note.note, note));
}

std::size_t character_count(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

Handled check_tag_key(std::string_view key) {
  if (!key.empty() && character_count(key) <= tag_key_length_max) return {};
  return Fault{FaultKind::InvalidParameterValue,
               "Tag keys must be between 1 and 128 characters in length."};
}

}  // namespace

Handled add_tags(const Call& call, std::string_view queue, std::span<const Node> entries) {
  if (entries.empty()) return {};
  const Answer<QueueInfo> info = call.handle.peek_queue(queue);
  KOINE_TRY(handled(call, info));
  Tags tags = tags_of(*info);
  for (const Node& entry : entries) {
    KOINE_TRY(check_tag_key(entry.name));
    if (character_count(entry.text) > tag_value_length_max) {
      return Fault{FaultKind::InvalidParameterValue, "Tag values may have 256 characters."};
    }
    tags[std::string(entry.name)] = entry.text;
  }
  if (tags.size() > tag_count_max) {
    return Fault{FaultKind::InvalidParameterValue,
                 fmt::format("Too many tags added for queue {}.", queue)};
  }
  return keep_tags(call, queue, tags);
}

Handled tag_queue(Call& call) {
  const OrFault<Target> queue = target_to_change(call);
  KOINE_TRY(queue);
  const std::span<const Node> entries = call.input.children_of("Tags");
  if (entries.empty()) return missing_parameter("Tags");
  return add_tags(call, queue->name, entries);
}

Handled untag_queue(Call& call) {
  const OrFault<Target> queue = target_to_change(call);
  KOINE_TRY(queue);
  const std::span<const Node> keys = call.input.children_of("TagKeys");
  if (keys.empty()) return check_tag_key("");
  Tags tags = tags_of(queue->info);
  for (const Node& key : keys) {
    KOINE_TRY(check_tag_key(key.text));
    tags.erase(std::string(key.text));
  }
  return keep_tags(call, queue->name, tags);
}

Handled list_queue_tags(Call& call) {
  const OrFault<Target> queue = inspect_target(call);
  KOINE_TRY(queue);
  const Tags tags = tags_of(queue->info);
  if (tags.empty()) return {};
  call.reply.open_map("Tags", "Tag", "Key");
  for (const auto& [key, value] : tags) call.reply.add_entry(key, value);
  call.reply.close();
  return {};
}

}  // namespace koine::sqs
