#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "base/result.h"
#include "message/value.h"

namespace koine {

/// Reads the fields of one JSON object. The first wrong field is noted in `failure`, by its place
/// and never its value, and reading goes on with a default. A null counts as a missing field.
class JsonObject {
 public:
  /// Requires: `fields` and `failure` outlive this, and all that it gives.
  JsonObject(const Table& fields, std::string place, std::optional<Failure>& failure)
      : fields_(&fields), place_(std::move(place)), failure_(&failure) {}

  [[nodiscard]] const Table& fields() const { return *fields_; }
  [[nodiscard]] const Value* find(std::string_view name) const;

  /// The field must be there.
  [[nodiscard]] std::string text(std::string_view name) const;
  [[nodiscard]] std::string text_or(std::string_view name, std::string_view fallback) const;
  [[nodiscard]] bool flag_or(std::string_view name, bool fallback) const;
  [[nodiscard]] std::int64_t integer_or(std::string_view name, std::int64_t fallback) const;
  // These two are empty for a missing field.
  [[nodiscard]] JsonObject object(std::string_view name) const;
  [[nodiscard]] std::vector<JsonObject> objects(std::string_view name) const;

  /// The names of the fields that hold something and are not among `known`.
  [[nodiscard]] std::vector<std::string> others(
      std::initializer_list<std::string_view> known) const;

  void fail(std::string_view name, std::string_view reason) const;

 private:
  template <typename T>
  const T* typed(std::string_view name, std::string_view expected) const;
  [[nodiscard]] std::string place_of(std::string_view name) const;

  const Table* fields_;
  std::string place_;
  std::optional<Failure>* failure_;
};

}  // namespace koine
