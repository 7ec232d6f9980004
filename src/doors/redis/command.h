#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "doors/redis/refusal.h"
#include "wire/resp/parser.h"

namespace koine::redis {

class Call;
using resp::Arguments;

namespace flag {

/// Its reply shows what a key holds, so it needs the right to read, and waits until that is
/// durable.
inline constexpr unsigned reads = 1U << 0;
/// It may change data. Its reply waits likewise.
inline constexpr unsigned writes = 1U << 1;
/// It may add data, so a full disk refuses it.
inline constexpr unsigned grows = writes | 1U << 2;
/// It may add to the key space, so the limit on that memory refuses it too.
inline constexpr unsigned fills = grows | 1U << 3;
/// It runs other commands, as one atomic step.
inline constexpr unsigned nests = 1U << 4;
inline constexpr unsigned blocks = 1U << 5;
inline constexpr unsigned no_script = 1U << 6;
inline constexpr unsigned no_transaction = 1U << 7;
/// It runs at once after MULTI.
inline constexpr unsigned unqueued = 1U << 8;
inline constexpr unsigned before_login = 1U << 9;
/// A RESP2 client may use it while it has subscriptions.
inline constexpr unsigned while_subscribed = 1U << 10;
/// It has subcommands, although it can also run alone.
inline constexpr unsigned has_subcommands = 1U << 11;

}  // namespace flag

/// Which arguments are keys, for `COMMAND`. A negative `last` counts from the end.
struct KeyPositions {
  int first = 0;
  int last = 0;
  int step = 0;
};

inline constexpr KeyPositions no_keys{};
inline constexpr KeyPositions one_key{1, 1, 1};
inline constexpr KeyPositions two_keys{1, 2, 1};
inline constexpr KeyPositions all_keys{1, -1, 1};

struct Command {
  /// In lower case. A subcommand is `client|list`, and its container is a command with no `run`.
  std::string_view name;
  /// The number of words, with the name. A negative one is a minimum.
  int arity = 0;
  unsigned flags = 0;
  KeyPositions keys;
  /// Writes one reply. If it refuses instead, what it wrote is taken back.
  Outcome (*run)(Call&) = nullptr;

  [[nodiscard]] bool has(unsigned wanted) const { return (flags & wanted) == wanted; }
  [[nodiscard]] bool is_container() const { return run == nullptr || has(flag::has_subcommands); }
  [[nodiscard]] bool accepts(std::size_t word_count) const {
    return arity < 0 ? std::cmp_greater_equal(word_count, -arity)
                     : std::cmp_equal(word_count, arity);
  }
};

using Family = std::span<const Command>;

// Each is in the file of its name.
[[nodiscard]] Family bit_commands();
[[nodiscard]] Family client_commands();
[[nodiscard]] Family connection_commands();
[[nodiscard]] Family copy_commands();
[[nodiscard]] Family expiry_commands();
[[nodiscard]] Family hash_commands();
[[nodiscard]] Family key_commands();
[[nodiscard]] Family list_commands();
[[nodiscard]] Family pop_commands();
[[nodiscard]] Family pubsub_commands();
[[nodiscard]] Family sample_commands();
[[nodiscard]] Family script_commands();
[[nodiscard]] Family server_commands();
[[nodiscard]] Family set_commands();
[[nodiscard]] Family sorted_algebra_commands();
[[nodiscard]] Family sorted_range_commands();
[[nodiscard]] Family sorted_set_commands();
[[nodiscard]] Family stream_read_commands();
[[nodiscard]] Family stream_write_commands();
[[nodiscard]] Family string_commands();
[[nodiscard]] Family transaction_commands();

[[nodiscard]] std::span<const Command* const> all_commands();
/// By its name in any case. Null if there is none.
[[nodiscard]] const Command* find_command(std::string_view name);
/// The command or subcommand that a request names, whatever its arity. Null if there is none.
/// Requires: there is a word.
[[nodiscard]] const Command* find_command(Arguments request);

}  // namespace koine::redis
