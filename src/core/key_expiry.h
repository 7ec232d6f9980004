#pragma once

#include "core/context.h"

namespace koine {

/// Erases the keys whose time has passed, a slice in each turn, so that those which nobody asks
/// for give their memory back too.
class KeyExpiry {
 public:
  explicit KeyExpiry(const Context& context) : context_(context) {}

  void advance();
  [[nodiscard]] Instant deadline() const;

 private:
  /// A batch that finds no room stays open, and must not grow meanwhile.
  [[nodiscard]] bool may_record() const { return !context_.recorder.is_crowded(); }

  const Context& context_;
};

}  // namespace koine
