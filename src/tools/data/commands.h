#pragma once

#include <string>

#include "tools/data/report.h"

// Each works on the data directory of a stopped broker, and fails if a process has it open.
namespace koine::data {

/// As a file's name, standard input or standard output.
inline constexpr std::string_view standard_stream = "-";

/// Never writes.
[[nodiscard]] Result<Report> check(const std::string& data_dir);
/// Replaces each damaged store with one made of all that can be saved, and keeps the original.
[[nodiscard]] Result<Report> repair(const std::string& data_dir);
/// Fails, and leaves `file` as it was, if anything is lost to damage.
[[nodiscard]] Result<Report> export_lines(const std::string& data_dir, const std::string& file);
/// Adds all of `file` to the directory, or nothing.
[[nodiscard]] Result<Report> import_lines(const std::string& data_dir, const std::string& file);

}  // namespace koine::data
