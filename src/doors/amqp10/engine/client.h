#pragma once

#include <map>
#include <memory>
#include <set>

#include "access/gate.h"
#include "doors/amqp10/engine/composer.h"
#include "doors/amqp10/engine/nodes.h"
#include "doors/amqp10/engine/transactions.h"

namespace koine::amqp10 {

/// The virtual hosts and container ids of the open connections, each with whether it wants to be
/// the only one.
using Containers = std::multimap<std::pair<std::string, std::string>, bool>;

/// What the sessions and links of one connection share.
struct Client {
  static constexpr std::uint32_t frame_size_max = 128 * kibibyte;
  static constexpr std::size_t links_max = 65'536;
  /// They are not consumers, so no limit of the host covers their selectors.
  static constexpr std::size_t browsers_max = 128;
  /// For its sessions, and for its links, until it has proved who it is.
  static constexpr std::size_t strangers_count_max = 16;

  /// Opens the host, and ends the handshake's time limit. Requires: it has not entered yet.
  Handled enter(const Principal& principal);

  Gate& gate;
  Link& link;
  std::string container_id;
  /// Empty for the user's default.
  std::string host_name;
  Link::KeepAlive keep_alive;
  /// Of the frames that it is sent.
  std::uint32_t frame_size = frame_size_min;

  /// Null for an anonymous client of a broker that has users.
  std::unique_ptr<HostHandle> handle;
  Transactions transactions;
  Composer composer;

  std::size_t link_count = 0;
  std::size_t browser_count = 0;
  /// Of the messages that have come in or left in part, and of the replies that wait for credit.
  std::size_t buffered_size = 0;
  List<Endpoint, Woken> woken;
  std::set<std::pair<Instant, Endpoint*>> alarms;
  List<ReplyOutlet, Replying> reply_outlets;

  [[nodiscard]] std::size_t buffered_size_max() const {
    return handle ? (64 * mebibyte) + gate.limits().message_size : 256 * kibibyte;
  }
};

}  // namespace koine::amqp10
