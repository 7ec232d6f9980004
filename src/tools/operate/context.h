#pragma once

#include "tools/operate/api.h"
#include "tools/operate/screen.h"

namespace koine::operate {

/// What every command works with.
struct Context {
  Api api;
  /// Standard output.
  Screen screen;
  bool wants_json = false;

  /// Prints one of the two. Requires: `text` is safe to show.
  [[nodiscard]] Result<void> report(const Json& json, std::string_view text) const;
  /// The same for a result that is one sentence, which may hold anything.
  [[nodiscard]] Result<void> tell(const Json& json, std::string_view sentence) const;
};

}  // namespace koine::operate
