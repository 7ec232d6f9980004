#pragma once

#include <string>
#include <string_view>

#include "base/text.h"
#include "core/error.h"
#include "wire/stomp/parser.h"

namespace koine::stomp {

/// Why a frame was not carried out.
struct Refusal {
  /// One line, for the ERROR frame.
  std::string message;
  /// Not an error: the same frame is to be tried again later.
  bool is_stall = false;
};

using Handled = Result<void, Refusal>;

/// `subject` is the destination or transaction that the client named.
[[nodiscard]] Refusal to_refusal(Error error, std::string_view subject);
[[nodiscard]] Refusal to_refusal(Flaw flaw, std::size_t body_size_max);
[[nodiscard]] Refusal missing_header(std::string_view name);
[[nodiscard]] Refusal bad_header(std::string_view name, std::string_view value,
                                 std::string_view expected);

template <typename T>
Handled to_handled(const Answer<T>& answer, std::string_view subject) {
  if (!answer) return to_refusal(answer.error(), subject);
  return {};
}

}  // namespace koine::stomp
