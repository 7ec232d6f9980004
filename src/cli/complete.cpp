#include "cli/complete.h"

#include <fmt/core.h>

#include "cli/listed.h"

namespace koine::cli {

void print_completions(const CLI::App& app, std::span<char* const> words) {
  if (words.empty()) return;
  const CLI::App* command = &app;
  bool is_value = false;
  for (const std::string word : words.first(words.size() - 1)) {
    if (word == "--") return;
    if (std::exchange(is_value, false)) continue;
    const CLI::Option* option = command->get_option_no_throw(word);
    is_value = word.starts_with('-') && option != nullptr && option->get_items_expected_max() > 0;
    for (const CLI::App* member : listed_commands(*command)) {
      if (member->check_name(word)) command = member;
    }
  }
  if (is_value) return;

  const std::string_view typed = words.back();
  const auto offer = [&](const std::string& word, const std::string& description) {
    if (word.starts_with(typed))
      fmt::print("{}\t{}\n", word, description.substr(0, description.find('\n')));
  };
  for (const CLI::App* member : listed_commands(*command))
    offer(member->get_name(), member->get_description());
  if (!typed.starts_with('-')) return;
  for (const CLI::Option* option : listed_options(*command)) {
    for (const std::string& name : option->get_lnames())
      offer("--" + name, option->get_description());
  }
}

}  // namespace koine::cli
