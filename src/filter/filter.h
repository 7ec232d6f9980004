#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"
#include "message/codec.h"

namespace koine {

/// These numbers are stored, so they never change.
enum class FilterLanguage : std::uint8_t {
  /// BlazingMQ's. A missing or mistyped property ends the whole evaluation as no match.
  Expression,
  /// JMS's part of SQL-92, whose logic has a third value for what is unknown.
  Selector,
  /// Service Bus's, which adds to that: `sys.Label`, `[a name]`, `EXISTS`, `%` and ordered strings.
  Rule,
};

struct FilterSource {
  FilterLanguage language{};
  std::string text;

  bool operator==(const FilterSource&) const = default;
};

inline constexpr std::size_t filter_size_max = 4 * kibibyte;
inline constexpr std::size_t filter_depth_max = 64;

namespace filter {
struct Program;
}

/// A compiled test of a message's headers. Cheap to copy. A default one takes everything.
class Filter {
 public:
  /// A text of only white space takes everything. A failure reads as "syntax error, unexpected
  /// '=' at offset 2".
  static Result<Filter> compile(FilterSource source);

  [[nodiscard]] bool takes_everything() const { return program_ == nullptr; }
  /// Its text is empty if it takes everything.
  [[nodiscard]] const FilterSource& source() const;
  [[nodiscard]] bool matches(const Codecs& codecs, const RawMessage& message) const;
  /// Adds to `effort` about how many operators it has evaluated.
  [[nodiscard]] bool matches(const Codecs& codecs, const RawMessage& message,
                             std::uint64_t& effort) const;

  bool operator==(const Filter& other) const { return source() == other.source(); }

 private:
  friend class FilterSet;

  std::shared_ptr<const filter::Program> program_;
};

}  // namespace koine
