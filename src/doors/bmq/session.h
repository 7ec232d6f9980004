#pragma once

#include <memory>

#include "access/gate.h"
#include "doors/bmq/commons.h"
#include "doors/bmq/outlet.h"

namespace koine::bmq {

/// What the parts of one negotiated connection share.
struct Session {
  Session(Link& to_client, Commons& of_door, std::unique_ptr<HostHandle> host, Dialect dialect)
      : link(to_client),
        commons(of_door),
        handle(std::move(host)),
        outlet(link, *handle, dialect) {}

  Link& link;
  Commons& commons;
  const std::unique_ptr<HostHandle> handle;
  Outlet outlet;
  std::size_t open_count = 0;
  std::size_t subscription_count = 0;
  /// A queue was deleted under one of the readers.
  bool has_lost_a_queue = false;
};

/// Answers the first event of a connection, unless that is not a client's identity.
Result<std::unique_ptr<Session>> negotiate(Gate& gate, Link& link, Commons& commons,
                                           const Event& event);

}  // namespace koine::bmq
