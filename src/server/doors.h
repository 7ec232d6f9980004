#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>

#include "access/door.h"
#include "access/gate.h"
#include "admin/door.h"
#include "doors/amqp10/door.h"
#include "doors/bmq/commons.h"
#include "doors/kafka/commons.h"
#include "doors/pulsar/commons.h"
#include "doors/redis/hub.h"
#include "doors/sqs/commons.h"
#include "message/codec.h"

namespace koine {

class Whereabouts;

/// What the connections of each door share, for the doors that have any such thing.
struct DoorCommons {
  /// What other doors keep for a host goes with its last connection. Requires: it has none.
  void forget_host(const std::string& name);

  bmq::Commons bmq;
  redis::Commons redis;
  sqs::Commons sqs;
  amqp10::Commons amqp10;
  kafka::Commons kafka;
  pulsar::Commons pulsar;
  admin::Commons admin;
  /// Null unless the broker is one of a cluster.
  Whereabouts* whereabouts = nullptr;
};

struct DoorKind {
  /// Its name in the configuration and in the ready file.
  std::string_view name;
  std::string_view url_scheme;
  std::uint16_t default_port = 0;
  std::uint16_t default_tls_port = 0;
  std::unique_ptr<Door> (*open)(Gate&, Link&, DoorCommons&) = nullptr;
  /// Null if it stores no messages in a format of its own.
  const Codec& (*codec)() = nullptr;
  /// Empty if it is the plain one with an `s`.
  std::string_view tls_url_scheme;
};

[[nodiscard]] std::span<const DoorKind> door_kinds();

/// Reads the messages of every door, open or not.
[[nodiscard]] Codecs all_codecs();

}  // namespace koine
