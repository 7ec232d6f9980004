#pragma once

#include <array>
#include <concepts>
#include <span>

#include "tools/data/item.h"

// The names in an export. Each `fields` tells a reader or a writer of every field of one struct:
// `required` for one that a line must have, `raw` for one that is always written as base64.
namespace koine::data::line {

using Names = std::span<const std::string_view>;

/// In the order of `Item`.
inline constexpr auto item_types = std::to_array<std::string_view>(
    {"export", "host", "queue", "seen", "exchange", "binding", "message", "delayed", "key", "end"});
/// In the order of `Value::Variant`.
inline constexpr auto value_types = std::to_array<std::string_view>(
    {"null", "bool", "int8", "uint8", "int16", "uint16", "int32", "uint32", "int64", "uint64",
     "float", "double", "decimal", "timestamp", "string", "binary", "array", "table"});

/// In the order of the enumerators. An empty name is for one that no export has.
template <typename Enum>
inline constexpr std::array<std::string_view, 0> names_of{};
template <>
inline constexpr auto names_of<Format> = std::to_array<std::string_view>(
    {"", "amqp09", "stomp", "bmq", "redis", "sqs", "amqp10", "kafka", "pulsar"});
template <>
inline constexpr auto names_of<QueueKind> =
    std::to_array<std::string_view>({"work", "topic", "log"});
template <>
inline constexpr auto names_of<PartitionOrder> =
    std::to_array<std::string_view>({"round_robin", "priority", "two_to_one", "by_key"});
template <>
inline constexpr auto names_of<ListEnd> = std::to_array<std::string_view>({"left", "right"});
template <>
inline constexpr auto names_of<Overflow> =
    std::to_array<std::string_view>({"drop_oldest", "refuse", "refuse_and_dead_letter"});
template <>
inline constexpr auto names_of<DeathReason> = std::to_array<std::string_view>(
    {"rejected", "expired", "overflowed", "delivery_limit", "invalid"});
template <>
inline constexpr auto names_of<ExchangeType> = std::to_array<std::string_view>(
    {"direct", "fanout", "topic", "headers", "pattern", "consistent_hash"});
template <>
inline constexpr auto names_of<HashSource> =
    std::to_array<std::string_view>({"key", "header", "message_id", "correlation_id", "timestamp"});
template <>
inline constexpr auto names_of<FilterLanguage> =
    std::to_array<std::string_view>({"expression", "selector", "rule"});

/// `T` is `Struct`, const or not.
template <typename T, typename Struct>
concept Is = std::same_as<std::remove_const_t<T>, Struct>;

// The structured bindings stop the build when a struct gains a field that is not listed.

void fields(auto& io, Is<QueueRules> auto& rules) {
  auto& [message_ttl, unused_ttl, max_messages, max_bytes, max_age, overflow, exchange, key,
         delivery_limit, pause_above, resume_at] = rules;
  io("message_ttl_ms", message_ttl);
  io("unused_ttl_ms", unused_ttl);
  io("max_messages", max_messages);
  io("max_bytes", max_bytes);
  io("max_age_ms", max_age);
  io("overflow", overflow);
  io("dead_letter_exchange", exchange);
  io("dead_letter_key", key);
  io("delivery_limit", delivery_limit);
  io("pause_above_bytes", pause_above);
  io("resume_at_bytes", resume_at);
}

void fields(auto& io, Is<ListState> auto& list) {
  auto& [is_private, oldest_end, expiry] = list;
  io("private", is_private);
  io("oldest_end", oldest_end);
  io("expires_at_ms", expiry);
}

void fields(auto& io, Is<FilterSource> auto& source) {
  io.required("language", source.language);
  io.required("text", source.text);
}

void fields(auto& io, Is<item::GroupFilter> auto& filter) {
  io("group", filter.group);
  io("filters", filter.filters);
  io("planned", filter.is_planned);
}

void fields(auto& io, Is<item::GroupRule> auto& rule) {
  auto& [message_ttl, expired_to] = rule.rules;
  io("group", rule.group);
  io("message_ttl_ms", message_ttl);
  io("expired_to", expired_to);
}

void fields(auto& io, Is<item::GroupExpiry> auto& expiry) {
  io.required("group", expiry.group);
  io.required("expires_at_ms", expiry.expiry);
}

void fields(auto& io, Is<Keeping> auto& keeping) {
  auto& [keep_for, max_age, spares_work, partition_bytes] = keeping;
  io.required("keep_for_ms", keep_for);
  io("max_age_ms", max_age);
  io("spares_work_group", spares_work);
  io("partition_bytes", partition_bytes);
}

void fields(auto& io, Is<item::Pair> auto& pair) {
  io.required("name", pair.name);
  io.required("value", pair.value);
}

void fields(auto& io, Is<item::Queue> auto& queue) {
  auto& [kind, durable, exclusive, auto_delete, implicit, partitions, arguments, order,
         single_active, outlives_owner, rules] = queue.spec;
  io.required("name", queue.name);
  io("kind", kind);
  io("durable", durable);
  io("exclusive", exclusive);
  io("auto_delete", auto_delete);
  io("implicit", implicit);
  io("partitions", partitions);
  io("arguments", arguments);
  io("order", order);
  io("single_active", single_active);
  io("outlives_owner", outlives_owner);
  io("rules", rules);
  io("list", queue.list);
  io("groups", queue.groups);
  io("next_offsets", queue.next_offsets);
  io("group_filters", queue.group_filters);
  io("group_rules", queue.group_rules);
  io("group_expiries", queue.group_expiries);
  io("keeping", queue.keeping);
  io("worked", queue.is_worked);
  io("notes", queue.notes);
}

void fields(auto& io, Is<item::Seen> auto& seen) {
  io.required("queue", seen.queue);
  io.raw("identity", seen.identity);
  io.required("until_ms", seen.until);
  io("tag", seen.tag);
  io("promised", seen.is_promised);
}

void fields(auto& io, Is<item::Exchange> auto& exchange) {
  auto& [type, durable, auto_delete, internal, alternate, arguments, delays, hash_source,
         hash_header] = exchange.spec;
  io.required("name", exchange.name);
  io("kind", type);
  io("durable", durable);
  io("auto_delete", auto_delete);
  io("internal", internal);
  io("alternate", alternate);
  io("arguments", arguments);
  io("delays", delays);
  io("hash_source", hash_source);
  io("hash_header", hash_header);
}

void fields(auto& io, Is<item::Binding> auto& binding) {
  io.required("exchange", binding.exchange);
  io("to_queue", binding.to_queue);
  io("to_exchange", binding.to_exchange);
  io("key", binding.key);
  io("arguments", binding.arguments);
}

void fields(auto& io, Is<Death> auto& death) {
  auto& [queue, reason, count, time, exchange, keys, time_to_live, is_first] = death;
  io.required("queue", queue);
  io.required("reason", reason);
  io("count", count);
  io("time_ms", time);
  io("exchange", exchange);
  io("keys", keys);
  io("ttl_ms", time_to_live);
  io("first", is_first);
}

void fields(auto& io, Is<Trail> auto& trail) {
  auto& [more_keys, hidden_key_count, deaths, amended_headers, last_group, last_partition] = trail;
  io("more_keys", more_keys);
  io("hidden_key_count", hidden_key_count);
  io("deaths", deaths);
  io("amended_headers", amended_headers);
  io("last_group", last_group);
  io("last_partition", last_partition);
}

void fields(auto& io, Is<item::Content> auto& content) {
  io("format", content.format);
  io("exchange", content.exchange);
  io("routing_key", content.routing_key);
  io("stored_at_ms", content.stored_at);
  io("ttl_ms", content.time_to_live);
  io("priority", content.priority);
  io("trail", content.trail);
  io("ordering_key", content.ordering_key);
  io("chosen_partition", content.chosen_partition);
  io.raw("head", content.head);
  io.raw("body", content.body);
}

void fields(auto& io, Is<item::Holder> auto& holder) {
  io("group", holder.group);
  io("deliveries", holder.deliveries);
  io("failures", holder.failures);
  io("redelivered", holder.redelivered);
  io("doomed", holder.doomed);
  io("place", holder.place);
  io("deferred", holder.is_deferred);
  io("backs_off_until", holder.backs_off_until);
  io("amended_headers", holder.amended_headers);
  io("dead_letter_queue", holder.dead_letter_queue);
}

void fields(auto& io, Is<item::Message> auto& message) {
  io.required("queue", message.queue);
  io("partition", message.partition);
  io("offset", message.offset);
  io("held_by", message.held_by);
  fields(io, message.content);
}

void fields(auto& io, Is<item::Delayed> auto& delayed) {
  io.required("due_ms", delayed.due);
  io("resume_at", delayed.resume_at);
  io("to_queue", delayed.to_queue);
  fields(io, delayed.content);
}

void fields(auto& io, Is<item::Scored> auto& scored) {
  io.required("member", scored.member);
  io.required("score", scored.score);
}

void fields(auto& io, Is<keys::StreamId> auto& id) {
  io.required("time", id.time);
  io("sequence", id.sequence);
}

void fields(auto& io, Is<item::StreamEntry> auto& entry) {
  io.required("id", entry.id);
  io.required("fields", entry.fields);
}

void fields(auto& io, Is<item::Key> auto& key) {
  io.required("name", key.name);
  io("database", key.space);
  io("expires_at_ms", key.expiry);
  io("string", key.string);
  io("hash", key.hash);
  io("set", key.set);
  io("sorted_set", key.sorted_set);
  io("entry", key.entry);
  io("last_id", key.last_id);
}

void fields(auto& io, Is<Field> auto& field) {
  io.required("name", field.name);
  io.required("value", field.value);
}

void fields(auto& io, Is<Decimal> auto& decimal) {
  io.required("scale", decimal.scale);
  io.required("unscaled", decimal.unscaled);
}

void fields(auto& io, Is<item::Start> auto& start) { io.required("version", start.version); }
void fields(auto& io, Is<item::Host> auto& host) {
  io.required("name", host.name);
  io("epoch", host.epoch);
}
void fields(auto&, Is<item::End> auto&) {}

}  // namespace koine::data::line
