#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "tools/shell/guid_list.h"

namespace koine::shell {

/// A message that was received and not confirmed.
struct Held {
  bmq::Guid guid{};
  /// What `list` shows of it.
  std::string content;
};

using Inbox = GuidList<Held>;

/// The messages that a GUID, `*`, `+N` or `-N` stands for, oldest first.
Result<std::vector<bmq::Guid>> select_messages(const Inbox& inbox, std::string_view pattern);

}  // namespace koine::shell
