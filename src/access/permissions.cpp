#include "access/permissions.h"

#include <re2/re2.h>

namespace koine {

std::string_view name_of(Right right) {
  switch (right) {
    case Right::Configure: return "configure";
    case Right::Write: return "write";
    case Right::Read: return "read";
  }
  KOINE_UNREACHABLE();
}

Result<void> Permissions::grant(Right right, std::string_view pattern) {
  RE2::Options options(RE2::Quiet);
  options.set_encoding(RE2::Options::EncodingLatin1);
  auto compiled = std::make_shared<const RE2>(std::string(pattern), options);
  if (!compiled->ok()) {
    return Failure{"is not a regular expression that RE2 accepts (" + compiled->error() +
                   "); \".*\" matches every name"};
  }
  patterns_.at(static_cast<std::size_t>(right)) = pattern.empty() ? nullptr : std::move(compiled);
  return {};
}

bool Permissions::allows(Right right, std::string_view name) const {
  const auto& pattern = patterns_.at(static_cast<std::size_t>(right));
  return pattern && RE2::PartialMatch({name.data(), name.size()}, *pattern);
}

}  // namespace koine
