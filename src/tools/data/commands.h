#pragma once

#include <optional>
#include <string>

#include "tools/data/report.h"

// Each works on the data of a stopped broker, and fails if one is using it.
namespace koine::data {

/// As a file's name, standard input or standard output.
inline constexpr std::string_view standard_stream = "-";

struct Storage {
  std::string data_dir = "koine-data";
  /// PostgreSQL's, in place of the directory.
  std::optional<std::string> journal_url;
};

/// Changes no data.
[[nodiscard]] Result<Report> check(const Storage& storage);
/// Replaces each damaged store with one made of all that can be saved, and keeps the original.
[[nodiscard]] Result<Report> repair(const std::string& data_dir);
/// Fails, and leaves `file` as it was, if anything is lost to damage.
[[nodiscard]] Result<Report> export_lines(const Storage& storage, const std::string& file);
/// Adds all of `file` to the data, or nothing.
[[nodiscard]] Result<Report> import_lines(const Storage& storage, const std::string& file);

}  // namespace koine::data
