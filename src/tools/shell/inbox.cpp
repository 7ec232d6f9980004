#include "tools/shell/inbox.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "tools/shell/text.h"

namespace koine::shell {

Result<std::vector<bmq::Guid>> select_messages(const Inbox& inbox, std::string_view pattern) {
  if (const std::optional<bmq::Guid> guid = bmq::parse_guid(pattern)) {
    if (inbox.contains(*guid)) return std::vector{*guid};
    return Failure{fmt::format("'{}' NOT found", bmq::to_hex(*guid))};
  }
  const std::list<Held>& held = inbox.items();
  std::optional<std::size_t> count;
  if (pattern == "*") count = held.size();
  if (pattern.find_first_of("+-") == 0) count = parse_integer<std::size_t>(pattern.substr(1));
  if (!count) return Failure{fmt::format("'{}' is not a valid GUID", excerpt(pattern, 100))};
  std::vector<bmq::Guid> guids(std::min(*count, held.size()));
  auto next = pattern.starts_with('-') ? std::prev(held.end(), std::ssize(guids)) : held.begin();
  for (bmq::Guid& guid : guids) guid = (next++)->guid;
  return guids;
}

}  // namespace koine::shell
