#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "access/gate.h"
#include "access/transaction.h"
#include "doors/stomp/feeds.h"
#include "doors/stomp/schedule.h"
#include "wire/stomp/address.h"

namespace koine::stomp {

struct OpenTransaction {
  explicit OpenTransaction(HostHandle& handle) : work(handle) {}

  Transaction work;
  /// The feed of each lease that `work` has taken over, in the same order.
  std::vector<std::uint64_t> feed_serials;
  /// Those that name a moment, by the index of their publish in `work`.
  std::map<std::size_t, Schedule> schedules;
};

/// All that a connection holds once it has logged in.
struct Session {
  Session(Link& link, std::unique_ptr<HostHandle> its_handle, Version version)
      : handle(std::move(its_handle)),
        outlet(link, *handle, version),
        feeds(link, *handle, outlet) {}

  const std::unique_ptr<HostHandle> handle;
  Outlet outlet;
  Feeds feeds;
  std::map<std::string, OpenTransaction, std::less<>> transactions;
  std::string client_id;

  // Kept from frame to frame for their memory.
  Address address;
  Buffer stored_head;
};

/// Answers CONNECT or STOMP.
Result<std::unique_ptr<Session>, Refusal> connect(Gate& gate, Link& link, Login& login,
                                                  Frame frame);

// One handler for each later frame. After a stall, handling the same frame again is safe.

Handled send(Session& session, const Frame& frame);
Handled subscribe(Session& session, const Frame& frame);
Handled unsubscribe(Session& session, const Frame& frame);
/// ACK and NACK.
Handled acknowledge(Session& session, const Frame& frame);
Handled begin_transaction(Session& session, const Frame& frame);
Handled commit_transaction(Session& session, const Frame& frame);
Handled abort_transaction(Session& session, const Frame& frame);

/// The transaction that the frame names, or null if it names none.
Result<OpenTransaction*, Refusal> transaction_of(Session& session, const Frame& frame);

}  // namespace koine::stomp
