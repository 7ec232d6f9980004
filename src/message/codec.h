#pragma once

#include <array>

#include "message/message.h"
#include "message/property.h"

namespace koine {

/// Reads the messages of one `Format`. Each `wire/` folder has one.
class Codec {
 public:
  virtual ~Codec() = default;

  [[nodiscard]] virtual Format format() const = 0;

  /// Never fails: a head that cannot be read gives a message with only its body.
  [[nodiscard]] virtual Message decode(const RawMessage& raw) const = 0;

  /// The first header of that name. Never allocates, and reads the head no further than it must.
  [[nodiscard]] virtual Property find_header(const RawMessage& raw,
                                             std::string_view name) const = 0;
};

/// The codec of every format that may be stored, whether or not its door is open.
class Codecs {
 public:
  /// Requires: `codec` outlives this.
  void add(const Codec& codec);

  [[nodiscard]] Message decode(const RawMessage& raw) const;
  [[nodiscard]] Property find_header(const RawMessage& raw, std::string_view name) const;

 private:
  std::array<const Codec*, 256> by_format_{};
};

}  // namespace koine
