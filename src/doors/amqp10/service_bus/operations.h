#pragma once

#include <set>

#include "doors/amqp10/service_bus/session_receiver.h"
#include "doors/amqp10/service_bus/status.h"

// The requests of an entity's `$management` node.
namespace koine::amqp10::service_bus {

/// What a request has done so far. It lasts while the request stalls.
struct Headway {
  std::optional<Place> cursor;
  /// The encoded elements of the reply's list.
  Buffer elements;
  std::uint32_t element_count = 0;
  std::vector<LeaseToken> leases;
  std::set<std::string, std::less<>> session_ids;
};

struct Request {
  Client& client;
  HostHandle& host;
  const Entity& entity;
  SessionLocks& locks;
  /// A map.
  Item body;
  Headway& headway;
};

using Served = Result<Reply, Refusal>;

/// A reply whose body is a map with one entry.
template <typename T>
[[nodiscard]] Reply reply_holding(std::string_view key, const T& value) {
  return reply_with(status::ok, encode_map([&](Writer& writer) { writer.entry(key, value); }));
}

/// The same for the list that the request has gathered.
[[nodiscard]] Reply reply_listing(std::string_view key, const Headway& headway);
[[nodiscard]] Refusal missing(std::string_view key);

/// Refuses a request that names a session, or must, unless the connection holds that.
Handled check_session(const Request& request);

/// Shows the entity's messages from the request's cursor, until `is_done` or the end. It stalls
/// between slices.
Handled scan(Request& request, const SightingVisitor& visit, const std::function<bool()>& is_done);

Served peek_messages(Request& request);
Served schedule_messages(Request& request);
Served cancel_scheduled_messages(Request& request);
Served receive_deferred(Request& request);
Served renew_locks(Request& request);
Served update_dispositions(Request& request);

Served renew_session_lock(Request& request);
Served get_session_state(Request& request);
Served set_session_state(Request& request);
Served list_sessions(Request& request);

Served add_rule(Request& request);
Served remove_rule(Request& request);
Served list_rules(Request& request);

Opened open_management(const Attaching& attaching, Entity entity, Pass pass, SessionLocks& locks);

}  // namespace koine::amqp10::service_bus
