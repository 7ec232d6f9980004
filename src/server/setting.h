#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "base/time.h"
#include "server/toml_file.h"

namespace koine {

/// The value that a file gives for one key. Each reader fails with what it expected, and none
/// repeats the value, which may be a secret.
class Setting {
 public:
  /// Relative paths start at `directory`.
  Setting(const TomlEntry& entry, std::filesystem::path directory)
      : entry_(entry), directory_(std::move(directory)) {}

  /// One part of the key's dotted name.
  [[nodiscard]] const std::string& name(std::size_t index) const { return entry_.path.at(index); }

  [[nodiscard]] Result<void> table() const;
  [[nodiscard]] Result<bool> flag() const;
  [[nodiscard]] Result<std::string> text() const;
  /// One text that is not empty, or a list of them.
  [[nodiscard]] Result<std::vector<std::string>> texts() const;
  [[nodiscard]] Result<std::string> path() const;
  /// The index of the word among `words`.
  [[nodiscard]] Result<std::size_t> choice(const std::vector<std::string_view>& words) const;
  [[nodiscard]] Result<std::uint64_t> number(std::uint64_t min, std::uint64_t max) const;
  /// With or without a fraction.
  [[nodiscard]] Result<double> real(double min, double max) const;
  /// A number of bytes, or text such as "16MiB".
  [[nodiscard]] Result<std::uint64_t> size(std::uint64_t min, std::uint64_t max) const;
  /// Text such as "10s".
  [[nodiscard]] Result<Millis> duration(Millis min, Millis max) const;

 private:
  [[nodiscard]] Failure wrong_type(std::string_view expected) const;

  const TomlEntry& entry_;
  std::filesystem::path directory_;
};

/// Requires: the range that the value was read with fits `Field`.
template <typename Field, typename Value>
Result<void> assign(Field& field, const Result<Value>& value) {
  KOINE_TRY(value);
  field = static_cast<Field>(*value);
  return {};
}

}  // namespace koine
