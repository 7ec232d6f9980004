#include "access/name_pattern.h"

#include <re2/re2.h>

namespace koine {
namespace {

std::shared_ptr<const RE2> to_re2(std::string_view text) {
  RE2::Options options(RE2::Quiet);
  options.set_encoding(RE2::Options::EncodingLatin1);
  return std::make_shared<const RE2>(std::string(text), options);
}

std::shared_ptr<const RE2> at_start(std::string_view text) {
  return to_re2("^(?:" + std::string(text) + ")");
}

}  // namespace

Result<NamePattern> NamePattern::compile(std::string_view text) {
  constexpr std::string_view opening = "^(?!";
  NamePattern pattern;
  // The look-ahead ends at the first bracket before which it is a whole expression.
  for (std::size_t end = text.find(')'); text.starts_with(opening) && end != std::string_view::npos;
       end = text.find(')', end + 1)) {
    const std::string_view unwanted = text.substr(opening.size(), end - opening.size());
    if (!to_re2(unwanted)->ok()) continue;
    // An alternative in the rest might stand apart from the look-ahead.
    const std::string_view rest = text.substr(end + 1);
    if (rest.find('|') != std::string_view::npos) break;
    pattern.unwanted_start_ = at_start(unwanted);
    pattern.wanted_ = at_start(rest);
    if (pattern.unwanted_start_->ok() && pattern.wanted_->ok()) return pattern;
    break;
  }
  pattern.wanted_ = to_re2(text);
  if (pattern.wanted_->ok()) return pattern;
  return Failure{"is not a regular expression that RE2 accepts (" + pattern.wanted_->error() + ")"};
}

bool NamePattern::matches(std::string_view name) const {
  const auto is_found = [name](const RE2& expression) {
    return RE2::PartialMatch({name.data(), name.size()}, expression);
  };
  return is_found(*wanted_) && !(unwanted_start_ && is_found(*unwanted_start_));
}

}  // namespace koine
