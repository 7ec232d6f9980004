#include "server/schema.h"

#include <boost/algorithm/string/split.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <numeric>
#include <span>

#include "base/text.h"

namespace koine {
namespace {

using Names = std::span<const std::string>;

constexpr std::string_view any_name = "NAME";

std::vector<std::string> split(std::string_view pattern) {
  std::vector<std::string> names;
  boost::algorithm::split(names, pattern, [](char it) { return it == '.'; });
  return names;
}

bool matches(Names pattern, Names path) {
  return std::ranges::equal(pattern, path, [](const std::string& wanted, const std::string& name) {
    return wanted == any_name || wanted == name;
  });
}

Names table_of(Names path) { return path.first(path.size() - 1); }

/// As it would be written in the file.
std::string dotted(Names path) {
  const auto is_bare = [](unsigned char it) {
    return std::isalnum(it) != 0 || it == '_' || it == '-';
  };
  std::vector<std::string> names;
  for (const std::string& name : path) {
    const bool needs_quotes = name.empty() || !std::ranges::all_of(name, is_bare);
    names.push_back(needs_quotes ? fmt::format("\"{}\"", printable(name)) : name);
  }
  return fmt::to_string(fmt::join(names, "."));
}

/// Levenshtein's, without regard to the case of `typed`.
std::size_t edit_distance(std::string_view typed, std::string_view known) {
  std::vector<std::size_t> row(known.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : typed) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 0; i < known.size(); ++i) {
      const bool is_same = std::tolower(static_cast<unsigned char>(letter)) == known[i];
      const std::size_t best = std::min({row[i] + 1, row[i + 1] + 1, diagonal + (is_same ? 0 : 1)});
      diagonal = std::exchange(row[i + 1], best);
    }
  }
  return row.back();
}

}  // namespace

void Schema::add(std::string_view pattern, Apply apply) {
  const Path path = split(pattern);
  for (auto end = path.begin() + 1; end != path.end(); ++end) {
    Path table(path.begin(), end);
    if (std::ranges::find(keys_, table, &Key::pattern) != keys_.end()) continue;
    keys_.push_back({std::move(table), true});
  }
  keys_.push_back({path, false, std::move(apply)});
}

void Schema::add_table(std::string_view pattern, Apply apply) {
  add(pattern, std::move(apply));
  keys_.back().is_table = true;
}

void Schema::add_check(std::string_view pattern, Apply check) {
  const auto key = std::ranges::find(keys_, split(pattern), &Key::pattern);
  KOINE_CHECK(key != keys_.end());
  key->check = std::move(check);
}

Result<void> Schema::load(const std::string& file) const {
  const auto entries = read_toml_file(file);
  KOINE_TRY(entries);
  for (const auto step : {&Key::apply, &Key::check}) {
    for (const TomlEntry& entry : *entries) {
      if (const Result<void> applied = run(step, entry, file); !applied) {
        return Failure{fmt::format("{}:{}: {} {}", file, entry.line, dotted(entry.path),
                                   applied.error().message)};
      }
    }
  }
  return {};
}

Result<void> Schema::run(Apply Key::* step, const TomlEntry& entry, const std::string& file) const {
  const auto key =
      std::ranges::find_if(keys_, [&](const Key& it) { return matches(it.pattern, entry.path); });
  if (key == keys_.end()) return Failure{"is not a setting; " + advice_for(entry.path)};
  const Setting setting(entry, std::filesystem::path(file).parent_path());
  if (const Result<void> table = setting.table(); key->is_table && !table) {
    // Its first key follows it. A table of names is opened by naming one.
    const Path& inner = std::next(key)->pattern;
    const bool holds_names = inner.back() == any_name && std::next(key)->is_table;
    return Failure{fmt::format("{}; write [{}] on a line, and its keys below",
                               table.error().message, dotted(holds_names ? inner : key->pattern))};
  }
  const Apply& action = (*key).*step;
  if (!action) return {};
  return action(setting);
}

std::string Schema::advice_for(const Path& unknown) const {
  const auto is_beside = [&](const Key& key) {
    return matches(table_of(key.pattern), table_of(unknown));
  };
  // Among equally near names, one in the same table wins.
  const auto distance = [&](const Key& key) {
    return std::pair(edit_distance(unknown.back(), key.pattern.back()), !is_beside(key));
  };
  const Key& nearest = *std::ranges::min_element(keys_, {}, distance);
  const std::string& name = nearest.pattern.back();
  if (distance(nearest).first > std::max<std::size_t>(2, name.size() / 3)) {
    std::vector<std::string_view> known;
    for (const Key& key : keys_) {
      if (is_beside(key)) known.push_back(key.pattern.back());
    }
    return fmt::format("the keys here are {}", fmt::join(known, ", "));
  }
  if (is_beside(nearest)) return fmt::format("did you mean {}?", name);
  if (nearest.is_table) return fmt::format("did you mean [{}]?", dotted(nearest.pattern));
  if (nearest.pattern.size() == 1) {
    return fmt::format("{} belongs at the top of the file, before any [table]", name);
  }
  return fmt::format("{} belongs under [{}]", name, dotted(table_of(nearest.pattern)));
}

}  // namespace koine
