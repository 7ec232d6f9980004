#pragma once

#include <cstdint>

#include "base/result.h"

namespace koine {

/// Why a host did not do what a door asked. Nothing has changed when one is returned.
enum class Error : std::uint8_t {
  QueueNotFound,
  /// The queue is exclusive to another connection.
  QueueLocked,
  QueueInUse,
  QueueNotEmpty,
  /// The queue has no such group. A topic has no work group.
  GroupNotFound,
  /// An exclusive consumer and another consumer would share a group.
  ConsumerConflict,
  /// A consumer that passes over messages could not keep to the queue's ordering keys.
  FilterBreaksOrder,
  ExchangeNotFound,
  ExchangeInUse,
  /// Only other exchanges may publish to it.
  ExchangeInternal,
  NameTaken,
  /// Empty, or longer than `name_size_max`.
  InvalidName,
  /// A binding's arguments make no sense to its exchange.
  InvalidBinding,
  /// There are as many queues, groups, exchanges, bindings or consumers as the host allows.
  LimitReached,
  /// The queue's schema refuses the message.
  InvalidMessage,
  /// The lease has ended, and the message may belong to somebody else.
  StaleLease,
  /// The user lacks a right. The host handle gives this, and can say which.
  AccessDenied,
  /// Not a refusal: the host is waiting for its disk. Ask again when it has made progress.
  Busy,
  /// Like `Busy`, but it may last, so the client should be told why.
  DiskFull,
};

template <typename T>
using Answer = Result<T, Error>;

}  // namespace koine
