#pragma once

#include <functional>
#include <string>
#include <vector>

#include "server/setting.h"

namespace koine {

/// The keys that a file may have, and what to do with each. It tells whoever wrote another key
/// what they probably meant.
class Schema {
 public:
  using Apply = std::function<Result<void>(const Setting&)>;

  /// `pattern` is a dotted name, in which NAME stands for one that the file's author chooses.
  void add(std::string_view pattern, Apply apply);
  /// Like `add`, for a table whose presence means something. It is applied before its keys.
  void add_table(std::string_view pattern, Apply apply);

  /// `check` runs once the whole file has been applied. Requires: the key or table has been added.
  void add_check(std::string_view pattern, Apply check);

  /// Applies every entry of the file, and stops at the first that is wrong.
  Result<void> load(const std::string& file) const;

 private:
  using Path = std::vector<std::string>;

  struct Key {
    Path pattern;
    bool is_table = false;
    Apply apply;
    Apply check;
  };

  Result<void> run(Apply Key::* step, const TomlEntry& entry, const std::string& file) const;
  [[nodiscard]] std::string advice_for(const Path& unknown) const;

  /// With every table that leads to one.
  std::vector<Key> keys_;
};

}  // namespace koine
