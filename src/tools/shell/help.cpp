#include "tools/shell/help.h"

#include <fmt/core.h>

#include <algorithm>

namespace koine::shell {
namespace {

std::string example_of(const VerbEntry& entry) {
  std::string line = fmt::format("{} {}", entry.name, entry.example);
  return line.replace(line.find("URI"), 3, R"("bmq://koine/orders")");
}

std::vector<std::string> verb_words() {
  std::vector<std::string> words;
  for (const VerbEntry& entry : verbs()) {
    if (!entry.summary.empty()) words.push_back(fmt::format("{} ", entry.name));
  }
  return words;
}

/// Each value with the blank or bracket that must follow it.
std::vector<std::string> usual_values(Verb verb, std::string_view key,
                                      std::span<const std::string> open_uris) {
  if (key == "uri" && verb == Verb::Open) {
    return {R"("bmq://koine/)", R"("bmq://bmq.test.persistent.priority/)",
            R"("bmq://bmq.test.persistent.fanout/)", R"("bmq://bmq.test.mem.broadcast/)"};
  }
  if (key == "flags") {
    return {R"("read" )", R"("write" )", R"("write,ack" )", R"("read,write,ack" )"};
  }
  if (key == "async") return {"true ", "false "};
  if (key == "guid") return {R"("*" )", R"("+1" )", R"("-1" )"};
  if (key == "compressionAlgorithmType") return {R"("none" )", R"("zlib" )"};
  if (key == "payload") return {R"([")"};
  if (key == "subscriptions") return {R"([{"expression": ")"};
  if (key == "messageProperties") return {R"([{"name": ")"};
  std::vector<std::string> values;
  if (key != "uri") return values;
  for (const std::string& uri : open_uris) values.push_back(fmt::format("\"{}\" ", uri));
  return values;
}

std::vector<std::string> possible_words(std::string_view before, std::string_view word,
                                        std::span<const std::string> open_uris) {
  before.remove_prefix(std::min(before.find_first_not_of("> "), before.size()));
  const VerbEntry* const entry = find_verb(before.substr(0, before.find(' ')));
  if (before.empty() || (entry && entry->verb == Verb::Help)) return verb_words();
  std::vector<std::string> words;
  if (entry == nullptr) return words;
  Command command{.verb = entry->verb};
  for (const Argument& argument : arguments_of(command)) {
    const std::string key = fmt::format("{}=", argument.name);
    if (before.find(key) != std::string_view::npos) continue;
    if (!word.starts_with(key)) {
      words.push_back(key);
      continue;
    }
    for (const std::string& value : usual_values(command.verb, argument.name, open_uris)) {
      words.push_back(key + value);
    }
  }
  return words;
}

}  // namespace

std::vector<std::string> overview() {
  std::vector<std::string> lines;
  for (const VerbEntry& entry : verbs()) {
    if (!entry.summary.empty())
      lines.push_back(fmt::format("  {:<12}{}", entry.name, entry.summary));
  }
  lines.insert(lines.end(), {"For example:", "  start"});
  for (const VerbEntry& entry : verbs().first(5)) {
    if (!entry.example.empty()) lines.push_back("  " + example_of(entry));
    if (entry.verb == Verb::List) lines.emplace_back("  list");
  }
  return lines;
}

std::vector<std::string> explain(const VerbEntry& entry) {
  std::vector<std::string> lines;
  Command command{.verb = entry.verb};
  for (const Argument& argument : arguments_of(command)) {
    lines.push_back(fmt::format(
        "  {:<33}{}", fmt::format("{}={}", argument.name, to_json(argument)), argument.help));
  }
  if (!entry.example.empty()) lines.insert(lines.end(), {"For example:", "  " + example_of(entry)});
  return lines;
}

Completion complete(std::string_view typed, std::span<const std::string> open_uris) {
  const std::size_t start = typed.rfind(' ') + 1;
  const std::string_view word = typed.substr(start);
  Completion completion{.choices = possible_words(typed.substr(0, start), word, open_uris)};
  std::erase_if(completion.choices, [&](const auto& choice) { return !choice.starts_with(word); });
  if (completion.choices.empty()) return completion;
  std::string common = completion.choices.front();
  for (const std::string& choice : completion.choices) {
    common.erase(std::ranges::mismatch(common, choice).in1, common.end());
  }
  completion.addition = common.substr(word.size());
  return completion;
}

}  // namespace koine::shell
