#pragma once

#include <functional>

#include "core/context.h"

namespace koine {

/// A message that is looked at and not taken. Its lease means nothing.
struct Sighting {
  Delivery delivery;
  /// Set if it is delayed.
  std::optional<WallTime> due;
};

struct BrowseSpec {
  Filter filter;
  /// Leased and deferred messages too.
  bool shows_taken = false;
};

/// Returning false leaves the message for the next call. It must not call back into the host.
using SightingVisitor = std::function<bool(const Sighting&)>;

/// Shows a bounded number of one partition's messages in the order of their offsets, and moves
/// `from` past them. True if it came to the end; `Busy` if the first is still being read.
Answer<bool> browse(const Context& context, Group& group, const BrowseSpec& spec, Place& from,
                    const SightingVisitor& visit);
/// The same for the delayed messages that are bound for the queue alone.
Answer<bool> browse_delayed(const Context& context, const Queue& queue, Offset& from,
                            const SightingVisitor& visit);

}  // namespace koine
