#pragma once

#include "message/value.h"
#include "wire/amqp09/dialect.h"

namespace koine::amqp09 {

/// All that differs between the versions of the protocol. The defaults are 0-9-1 as RabbitMQ
/// speaks it; 0-8 and 0-9 follow their specifications and Qpid.
struct Profile {
  Dialect dialect;
  bool offers_capabilities = true;

  /// A mistake in a declaration closes the connection, not the channel.
  bool declarations_are_fatal = false;
  /// A second declaration of an exchange need only repeat its type.
  bool compares_exchange_type_only = false;
  bool binds_default_exchange = false;
  bool missing_queue_fails_delete = false;
  /// A queue's owner may declare it again without `exclusive`.
  bool owner_may_drop_exclusive = false;
  /// A durable exclusive queue that is not auto-delete waits for its next owner.
  bool durable_exclusive_outlives_owner = false;

  bool honours_no_local = false;
  bool honours_immediate = false;
  /// The client may pause deliveries with `channel.flow`.
  bool honours_flow = false;
  bool honours_prefetch_size = false;
  /// `basic.qos` limits the channel even without `global`, and so consumers that exist already.
  bool qos_is_per_channel = false;
  /// `basic.recover` without `requeue` sends the messages again to the same consumer.
  bool recovers_in_place = false;
  /// `tx.rollback` requeues the deliveries whose settlement it undid.
  bool rollback_requeues = false;
  /// A channel that the broker closed may be opened again without a `channel.close-ok`.
  bool close_ok_is_optional = false;
  /// Only a proposal. Qpid's Python client agrees to any, and then sends no heartbeats.
  std::uint16_t heartbeat_seconds = 60;
};

/// Null for a protocol header that this door does not speak.
[[nodiscard]] const Profile* profile_for_header(ByteView header);

/// Some clients' headers do not tell the whole story, and their properties do.
[[nodiscard]] const Profile& profile_for_client(const Profile& by_header, const Table& properties);

[[nodiscard]] const Profile& default_profile();

}  // namespace koine::amqp09
