#include "tools/data/validation.h"

#include <fmt/core.h>

#include <cmath>

#include "core/amendment.h"
#include "core/keys/key_space.h"
#include "core/list_name.h"
#include "core/publishing.h"
#include "wire/amqp09/properties.h"
#include "wire/amqp10/sections.h"
#include "wire/bmq/message_codec.h"
#include "wire/kafka/message_codec.h"
#include "wire/pulsar/message_codec.h"
#include "wire/sqs/stored_head.h"
#include "wire/stomp/stored_head.h"

namespace koine::data {
namespace {

/// In the 23rd century. Much later, a time would not fit a count of nanoseconds.
constexpr WallTime time_max{Millis(8'000'000'000'000)};
constexpr Offset offset_max = Offset{1} << 62;

Result<void> require(bool holds, std::string_view otherwise) {
  if (holds) return {};
  return Failure{std::string(otherwise)};
}

Result<void> require_key(std::string_view field, std::string_view key) {
  if (key.size() <= name_size_max) return {};
  return Failure{fmt::format("\"{}\" is longer than {} bytes", field, name_size_max)};
}

Result<void> require_name(std::string_view field, std::string_view name) {
  if (name.empty()) return Failure{fmt::format("\"{}\" is empty", field)};
  return require_key(field, name);
}

Result<void> require_time(std::string_view field, WallTime time) {
  if (time >= WallTime() && time <= time_max) return {};
  return Failure{fmt::format("\"{}\" must be milliseconds since 1970", field)};
}

bool is_valid_head(Format format, ByteView head) {
  switch (format) {
    case Format::Amqp09: return amqp09::parse_properties(head).has_value();
    case Format::Stomp: {
      stomp::StoredHeadReader reader(head);
      while (reader.next()) {
      }
      return reader.ok();
    }
    case Format::Sqs: return sqs::parse_stored_head(head).has_value();
    case Format::Amqp10: return amqp10::is_sound_head(head);
    case Format::Kafka: return kafka::is_sound_head(head);
    case Format::Pulsar: return pulsar::is_sound_head(head);
    case Format::Redis: return head.empty();
    case Format::Bmq: {
      const std::optional<bmq::StoredHead> stored = bmq::parse_stored_head(head);
      return stored && !stored->properties.repeats_a_name();
    }
  }
  return false;
}

Result<void> validate(const Trail& trail) {
  for (const std::string& key : trail.more_keys) KOINE_TRY(require_key("more_keys", key));
  for (const Death& death : trail.deaths) KOINE_TRY(require_time("time_ms", death.time));
  return require(trail.hidden_key_count <= trail.more_keys.size(),
                 R"("hidden_key_count" is more than there are keys)");
}

Result<void> validate(item::Content& content) {
  if (content.format == Format::Amqp10) {
    if (content.head.empty() && !content.body.empty() && !amqp10::is_encoded_body(content.body)) {
      content.head = amqp10::data_opening;
    }
  } else if (content.head.empty() && content.format == Format::Kafka) {
    Buffer head;
    kafka::write_stored_head(head, {.value = content.body});
    content.head = head.view();
  } else if (content.head.empty() && content.format != Format::Redis) {
    // These are the flags of a head that has nothing in it. BlazingMQ's and Pulsar's need more.
    content.head.assign(content.format == Format::Amqp09 ? 2 : 1, '\0');
  }
  KOINE_TRY(require_key("exchange", content.exchange));
  KOINE_TRY(require_key("routing_key", content.routing_key));
  KOINE_TRY(require_key("ordering_key", content.ordering_key.value_or("")));
  KOINE_TRY(require_time("stored_at_ms", content.stored_at.value_or(WallTime())));
  if (content.trail) KOINE_TRY(validate(*content.trail));
  return require(is_valid_head(content.format, content.head),
                 R"("head" is not valid in the message's format)");
}

Result<void> validate_as_list(const item::Queue& queue) {
  const bool is_private = queue.list && queue.list->is_private;
  KOINE_TRY(require(!is_private || (queue.spec.kind == QueueKind::Work && queue.groups.empty() &&
                                    queue.spec.partitions == 1),
                    "a private list is a work queue with one partition and no named group"));
  KOINE_TRY(require(!is_private || !queue.keeping, R"(a private list cannot have "keeping")"));
  if (!is_hidden_name(queue.name)) return require_name("name", queue.name);
  const ListKey key = list_key_of(queue.name);
  std::string name;
  return require(is_private && key.name.size() <= keys::KeySpace::name_size_max &&
                     queue_name_of(key, name) == queue.name,
                 R"("name" starts with a zero byte, but is not a private list's hidden name)");
}

Result<void> validate(const item::Queue& queue) {
  const QueueSpec& spec = queue.spec;
  KOINE_TRY(validate_as_list(queue));
  for (const std::string& group : queue.groups) {
    KOINE_TRY(require_name("groups", group));
    KOINE_TRY(require(group != keeper_name, R"(the group "$kept" comes with "keeping" alone)"));
  }
  for (const item::GroupExpiry& group : queue.group_expiries) {
    KOINE_TRY(require_time("expires_at_ms", group.expiry));
  }
  KOINE_TRY(require_key("dead_letter_exchange", spec.rules.dead_letter_exchange.value_or("")));
  KOINE_TRY(require_key("dead_letter_key", spec.rules.dead_letter_key.value_or("")));
  KOINE_TRY(require(spec.durable && (!spec.exclusive || spec.outlives_owner),
                    "a queue that is exclusive or not durable would be gone at the next start"));
  KOINE_TRY(require(spec.partitions > 0 && spec.partitions <= partitions_max,
                    fmt::format("\"partitions\" must be from 1 to {}", partitions_max)));
  KOINE_TRY(require(spec.order != PartitionOrder::TwoToOne || spec.partitions == 2,
                    "the order two_to_one needs 2 partitions"));
  for (const auto& [name, value] : queue.notes) {
    KOINE_TRY(require(!name.empty(), "a note's name is empty"));
    KOINE_TRY(require(name.size() + value.size() <= note_size_max,
                      fmt::format("a note is longer than {} bytes", note_size_max)));
  }
  for (const Offset offset : queue.next_offsets) {
    KOINE_TRY(require(offset <= offset_max, R"("next_offsets" is too large)"));
  }
  return require(queue.next_offsets.size() <= spec.partitions,
                 R"("next_offsets" has more entries than there are partitions)");
}

Result<void> validate(const item::Seen& seen) {
  KOINE_TRY(require_time("until_ms", seen.until));
  return require(seen.identity.size() == sizeof(koine::Identity::key),
                 R"("identity" must have 16 bytes)");
}

Result<void> validate(const item::Exchange& exchange) {
  KOINE_TRY(require_key("name", exchange.name));
  return require(exchange.spec.durable,
                 "an exchange that is not durable would be gone at the next start");
}

Result<void> validate(const item::Binding& binding) {
  KOINE_TRY(require_key("key", binding.key));
  return require(binding.to_queue.has_value() != binding.to_exchange.has_value(),
                 R"(a binding needs either "to_queue" or "to_exchange")");
}

Result<void> validate(item::Message& message) {
  KOINE_TRY(require(message.offset <= offset_max, R"("offset" is too large)"));
  for (const item::Holder& holder : message.held_by.value_or(std::vector<item::Holder>())) {
    KOINE_TRY(require_key("dead_letter_queue", holder.dead_letter_queue));
    KOINE_TRY(require(encode_amended_headers(holder.amended_headers).size() <= amendment_size_max,
                      R"("amended_headers" is too large)"));
  }
  return validate(message.content);
}

Result<void> validate(item::Delayed& delayed) {
  KOINE_TRY(require_time("due_ms", delayed.due));
  KOINE_TRY(require(!delayed.resume_at || !delayed.to_queue,
                    R"("resume_at" and "to_queue" exclude each other)"));
  return validate(delayed.content);
}

Result<void> validate(const item::Key& key) {
  const std::array given{key.string.has_value(), key.hash.has_value(),
                         key.set.has_value(),    key.sorted_set.has_value(),
                         key.entry.has_value(),  key.last_id.has_value()};
  KOINE_TRY(require(std::ranges::count(given, true) == 1,
                    "a key needs one of string, hash, set, sorted_set, entry and last_id"));
  KOINE_TRY(require(key.name.size() <= keys::KeySpace::name_size_max, R"("name" is too long)"));
  const auto is_empty = [](const auto& members) { return members && members->empty(); };
  KOINE_TRY(require(!is_empty(key.hash) && !is_empty(key.set) && !is_empty(key.sorted_set) &&
                        !(key.entry && key.entry->fields.empty()),
                    "a key's members must not be empty"));
  const auto is_nan = [](const item::Scored& it) { return std::isnan(it.score); };
  return require(!key.sorted_set || std::ranges::none_of(*key.sorted_set, is_nan),
                 R"("score" must not be NaN)");
}

Result<void> validate(const item::Start& start) {
  return require(start.version <= item::Start{}.version, "the export is from a newer Koine");
}

/// The one with no name holds the users and policies.
Result<void> validate(const item::Host& host) {
  KOINE_TRY(require(host.epoch <= 1'000'000'000, R"("epoch" must be at most 1000000000)"));
  return require_key("name", host.name);
}
Result<void> validate(const item::End&) { return {}; }

}  // namespace

Result<void> complete_and_validate(item::Item& item) {
  return std::visit([](auto& held) { return validate(held); }, item);
}

}  // namespace koine::data
