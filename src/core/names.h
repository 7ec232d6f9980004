#pragma once

#include <string>
#include <vector>

#include "envelope/codec.h"
#include "message/codec.h"

namespace koine {

/// What people know a message by. Any of these may be empty.
struct Names {
  std::string id;
  std::string trace_id;
  std::vector<std::string> others;

  /// An envelope's come first, so add those before the message's own.
  void add(const envelope::Envelope& job);
  void add(const Message& message);
  /// Case and hyphens do not matter in an id of 32 hexadecimal digits.
  [[nodiscard]] bool has(std::string_view name) const;
};

[[nodiscard]] Names names_of(const Codecs& codecs, const RawMessage& raw);

}  // namespace koine
