#pragma once

#include <array>
#include <span>

#include "base/buffer.h"
#include "wire/amqp09/methods.h"

namespace koine::amqp09 {

struct Renaming {
  MethodId on_wire = 0;
  MethodId meant = 0;
};

/// How one version's bytes differ from those of 0-9-1, which are the defaults. Frames are
/// translated at the edge, so the rest of a door knows one set of methods.
struct Dialect {
  std::uint8_t version_major = 0;
  std::uint8_t version_minor = 9;
  /// A method is read by each entry, and written by the first that means it.
  std::span<const Renaming> renamings;
  bool open_ok_has_channel_id = true;
  /// `basic.consume` may lack its table, and `queue.unbind` may have a zero byte too many.
  bool tolerates_endings = false;

  /// A method frame's payload as 0-9-1 would have it. The result may point into `scratch`.
  [[nodiscard]] ByteView translate(ByteView payload, Buffer& scratch) const;
  [[nodiscard]] MethodId on_wire(MethodId meant) const;
};

namespace renamings {

inline constexpr std::array of_0_9{Renaming{ExchangeBind::id, ExchangeQuery::id},
                                   Renaming{ExchangeBindOk::id, ExchangeQueryOk::id}};

inline constexpr std::array of_0_8{Renaming{method_id(10, 60), ConnectionClose::id},
                                   Renaming{method_id(10, 61), ConnectionCloseOk::id}};

/// Qpid's 0-8 waits for an answer to `basic.recover`, which the specification's does not have.
inline constexpr std::array of_0_8_qpid{of_0_8[0], of_0_8[1],
                                        Renaming{BasicRecoverAsync::id, BasicRecoverSync::id}};

}  // namespace renamings

inline constexpr Dialect dialect_0_9{.renamings = renamings::of_0_9, .tolerates_endings = true};

inline constexpr Dialect dialect_0_8{.version_major = 8,
                                     .version_minor = 0,
                                     .renamings = renamings::of_0_8,
                                     .open_ok_has_channel_id = false,
                                     .tolerates_endings = true};

inline constexpr Dialect dialect_0_8_qpid = [] {
  Dialect dialect = dialect_0_8;
  dialect.renamings = renamings::of_0_8_qpid;
  return dialect;
}();

}  // namespace koine::amqp09
