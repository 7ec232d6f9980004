#include "doors/redis/scripts.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "doors/redis/arguments.h"
#include "doors/redis/lua/digest.h"

namespace koine::redis {
namespace {

/// Removes a first line such as `#!lua flags=no-writes`, but not its line break.
Parsed<Scripts::Access> take_shebang(ByteView& text) {
  if (!text.starts_with("#!")) return Scripts::Access::Unstated;
  std::string_view line = text.substr(0, text.find('\n'));
  if (line.size() == text.size()) return Refusal("ERR Invalid script shebang");
  text.remove_prefix(line.size());
  line = line.substr(0, line.find_last_not_of(" \r") + 1);
  if (const std::string_view engine = take_until(line, ' '); engine != "#!lua")
    return Refusal(fmt::format("ERR Unexpected engine in script shebang: {}", engine));
  constexpr std::array<std::string_view, 6> known{
      "", "no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys"};
  Scripts::Access access = Scripts::Access::Writes;
  while (!line.empty()) {
    std::string_view option = take_until(line, ' ');
    if (!option.empty() && !option.starts_with("flags="))
      return Refusal(fmt::format("ERR Unknown lua shebang option: {}", option));
    for (take_until(option, '='); !option.empty();) {
      const std::string_view flag = take_until(option, ',');
      if (std::ranges::find(known, flag) == known.end())
        return Refusal(fmt::format("ERR Unexpected flag in script shebang: {}", flag));
      if (flag == "no-writes") access = Scripts::Access::Reads;
    }
  }
  return access;
}

}  // namespace

Parsed<const Scripts::Script*> Scripts::add(ByteView text, Source source) {
  if (text.size() > size_max)
    return Refusal(fmt::format("ERR the script is larger than {} bytes", size_max));
  std::string digest = lua::digest_of(text);
  if (const auto known = by_digest_.find(digest); known != by_digest_.end()) {
    Script& script = *known->second;
    Line& from = line_of(script.source);
    script.source = std::max(script.source, source);
    line_of(script.source).splice(line_of(script.source).end(), from, known->second);
    return &script;
  }
  const Parsed<Access> access = take_shebang(text);
  KOINE_TRY(access);
  const Result<lua::Interpreter::Function> function = interpreter_.compile(text);
  if (!function)
    return Refusal("ERR Error compiling script (new function): " + function.error().message);
  make_room(text.size());
  total_size_ += text.size();
  Line& line = line_of(source);
  line.push_back({digest, *function, text.size(), *access, source});
  by_digest_.emplace(std::move(digest), std::prev(line.end()));
  return &line.back();
}

const Scripts::Script* Scripts::find(std::string_view digest) {
  std::array<char, 40> lowered{};
  if (digest.size() != lowered.size()) return nullptr;
  std::ranges::transform(digest, lowered.begin(), to_lower);
  const auto known = by_digest_.find(std::string_view(lowered.data(), lowered.size()));
  if (known == by_digest_.end()) return nullptr;
  Line& line = line_of(known->second->source);
  line.splice(line.end(), line, known->second);
  return &line.back();
}

void Scripts::make_room(std::size_t size) {
  while (by_digest_.size() >= count_max || total_size_ + size > total_size_max) {
    Line& line = evaluated_.empty() ? loaded_ : evaluated_;
    interpreter_.release(line.front().function);
    total_size_ -= line.front().size;
    by_digest_.erase(line.front().digest);
    line.pop_front();
  }
}

}  // namespace koine::redis
