#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace koine {

/// Writes as `%XX` every byte that is not a letter, a digit, one of `-._~` or one of `also_kept`.
[[nodiscard]] std::string percent_encoded(std::string_view bytes, std::string_view also_kept = {});

/// A `%` that starts no escape stands for itself.
[[nodiscard]] std::string percent_decoded(std::string_view text);

struct FormField {
  std::string name;
  std::string value;
  auto operator<=>(const FormField&) const = default;
};

/// Removes the first field of a form or a query string, and decodes it. Nothing at the end.
[[nodiscard]] std::optional<FormField> take_form_field(std::string_view& form);

}  // namespace koine
