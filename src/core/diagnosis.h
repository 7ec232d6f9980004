#pragma once

#include <vector>

#include "core/context.h"
#include "core/finding.h"
#include "core/publisher.h"

namespace koine {

/// Why the queue's messages wait, or that they do not. Changes nothing, and looks at a bounded
/// number of groups and messages. With `may_wait` it is `Busy` while those are being read; without,
/// it makes do with what is in memory.
Answer<std::vector<Finding>> diagnose(const Context& context, Publisher& publisher, Queue& queue,
                                      bool may_wait);

}  // namespace koine
