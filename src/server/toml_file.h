#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "base/result.h"

namespace koine {

/// One key of a TOML file, or one table.
struct TomlEntry {
  struct Table {};
  /// A value of a type that no setting has.
  struct Other {
    std::string_view description;
  };
  using Texts = std::vector<std::string>;

  /// The names of the tables that it is in, and then its own.
  std::vector<std::string> path;
  std::size_t line = 0;
  std::variant<Table, bool, std::int64_t, double, std::string, Texts, Other> value;
};

/// The entries in the order of their lines, each table before what it holds. A failure names the
/// file and the line, and repeats no value, since any may be a secret.
Result<std::vector<TomlEntry>> read_toml_file(const std::string& path);

}  // namespace koine
