#pragma once

#include <functional>
#include <variant>

#include "core/keys/change.h"
#include "core/list_types.h"
#include "core/trail.h"
#include "filter/filter.h"
#include "message/message.h"

// What a host holds, by name and free of any store's ids and positions. Reading a store or an
// export gives these in an order in which each refers only to those before it.
namespace koine::data::item {

/// Opens an export, and promises an `End`.
struct Start {
  std::uint32_t version = 1;
};

/// What follows is in this host.
struct Host {
  std::string name;
  /// Of its last owner. The next has a higher one, so that no old receipt settles anything.
  std::uint32_t epoch = 0;
};

struct GroupFilter {
  std::string group;
  std::vector<FilterSource> filters;
  /// The configuration made the group, and will delete it once it no longer lists it.
  bool is_planned = false;
};

struct GroupRule {
  std::string group;
  GroupRules rules;
};

struct GroupExpiry {
  std::string group;
  WallTime expiry;
};

struct Pair {
  std::string name;
  std::string value;
};

struct Queue {
  /// It may be hidden, as in `core/list_name.h`.
  std::string name;
  QueueSpec spec;
  std::optional<ListState> list;
  /// The work group, whose name is empty, need not be listed.
  std::vector<std::string> groups;
  /// For each partition, the lowest offset that a new message may take.
  std::vector<Offset> next_offsets;
  std::vector<GroupFilter> group_filters;
  /// What doors keep about it.
  std::vector<Pair> notes;
  std::vector<GroupRule> group_rules;
  std::optional<Keeping> keeping;
  /// If not, the work group gives up in time what the other groups have settled.
  bool is_worked = true;
  std::vector<GroupExpiry> group_expiries;
};

/// Until then, the queue takes a message of this identity for a repeat.
struct Seen {
  std::string queue;
  std::string identity;
  WallTime until;
  std::uint64_t tag = 0;
  bool is_promised = false;
};

struct Exchange {
  std::string name;
  ExchangeSpec spec;
};

/// Leads to a queue or to an exchange.
struct Binding {
  std::string exchange;
  std::optional<std::string> to_queue;
  std::optional<std::string> to_exchange;
  std::string key;
  Table arguments;
};

struct Content {
  Format format = Format::Amqp09;
  std::string exchange;
  std::string routing_key;
  /// Empty for a message with no properties.
  std::string head;
  std::string body;
  /// Now, if it is not given.
  std::optional<WallTime> stored_at;
  std::optional<Millis> time_to_live;
  std::uint8_t priority = 0;
  std::optional<Trail> trail;
  std::optional<std::string> ordering_key;
  /// See `StoredMessage::partition`.
  std::optional<std::uint32_t> chosen_partition;
};

/// A group that has not settled a message.
struct Holder {
  std::string group;
  std::uint32_t deliveries = 0;
  std::uint32_t failures = 0;
  bool redelivered = false;
  /// Set while it waits to be dead-lettered.
  std::optional<DeathReason> doomed;
  /// Its rank in a list that is not in the order of its offsets.
  std::optional<std::uint64_t> place;
  bool is_deferred = false;
  // See `Amendment`.
  Table amended_headers;
  std::string dead_letter_queue;
  std::optional<WallTime> backs_off_until;
};

struct Message {
  std::string queue;
  std::uint32_t partition = 0;
  /// It takes the partition's next offset if that is higher.
  Offset offset = 0;
  /// Every group, if it is not given.
  std::optional<std::vector<Holder>> held_by;
  Content content;
};

struct Delayed {
  WallTime due;
  /// The exchange that delayed it, where its routing goes on.
  std::optional<std::string> resume_at;
  /// Instead of routing, the one queue that it is still owed to.
  std::optional<std::string> to_queue;
  Content content;
};

struct Scored {
  std::string member;
  double score = 0;
};

struct StreamEntry {
  keys::StreamId id;
  std::vector<Pair> fields;
};

/// A piece of a key of the key space.
struct Key {
  std::string name;
  std::uint32_t space = 0;
  std::optional<WallTime> expiry;

  // It has one of these.

  std::optional<std::string> string;
  std::optional<std::vector<Pair>> hash;
  std::optional<std::vector<std::string>> set;
  std::optional<std::vector<Scored>> sorted_set;
  std::optional<StreamEntry> entry;
  std::optional<keys::StreamId> last_id;
};

struct End {};

using Item = std::variant<Start, Host, Queue, Seen, Exchange, Binding, Message, Delayed, Key, End>;
using Sink = std::function<Result<void>(const Item&)>;

}  // namespace koine::data::item
