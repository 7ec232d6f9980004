#include <array>

#include "doors/redis/list_access.h"
#include "doors/redis/multi_pop.h"

namespace koine::redis {
namespace {

/// A pop with a count stops here, because what is popped must never be too large to send.
constexpr std::size_t popped_size_max = 32 * mebibyte;

Parsed<ListEnd> end_argument(ByteView argument) {
  if (is_word(argument, "left")) return ListEnd::Left;
  if (is_word(argument, "right")) return ListEnd::Right;
  return syntax_error();
}

/// Writes an array, if there was any element.
Parsed<bool> pop_many(ListAccess& list, ListEnd end, std::uint64_t most, resp::Reply& reply) {
  const std::size_t mark = reply.mark();
  std::uint64_t count = 0;
  for (; count < most && reply.mark() - mark < popped_size_max; ++count) {
    const Parsed<bool> popped = list.pop(end);
    if (count == 0) KOINE_TRY(popped);
    if (!popped || !*popped) break;
  }
  if (count > 0) reply.wrap_in_array(mark, count);
  return count > 0;
}

template <ListEnd end>
Outcome pop(Call& call) {
  if (call.size() > 3) return wrong_arity(call.command().name);
  const bool has_count = call.size() == 3;
  const Parsed<std::int64_t> count = has_count ? count_argument(call[2]) : 1;
  KOINE_TRY(count);
  ListAccess list(call, call[1]);
  KOINE_TRY(list.check_type());
  KOINE_TRY(list.await_turn(end));
  resp::Reply& reply = call.reply();
  if (*count == 0) {
    const Parsed<std::uint64_t> length = list.length();
    KOINE_TRY(length);
    *length > 0 ? reply.array(0) : reply.null_array();
    return {};
  }
  const Parsed<bool> popped = has_count ? pop_many(list, end, *count, reply) : list.pop(end);
  KOINE_TRY(popped);
  if (!*popped) has_count ? reply.null_array() : reply.null();
  return {};
}

/// Answers with the first of the lists that has an element, and what was popped from it: one
/// element, or an array if there is a `count`. Without a `timeout` it never blocks.
Outcome pop_first(Call& call, Arguments names, ListEnd end, std::optional<std::uint64_t> count,
                  std::optional<Millis> timeout) {
  resp::Reply& reply = call.reply();
  for (const ByteView name : names) {
    ListAccess list(call, name);
    // A key that took another type meanwhile does not end the wait.
    if (!call.session().blocker.is_blocked()) KOINE_TRY(list.check_type());
    KOINE_TRY(list.await_turn(end));
    const std::size_t mark = reply.mark();
    reply.array(2);
    reply.bulk(name);
    const Parsed<bool> popped = count ? pop_many(list, end, *count, reply) : list.pop(end);
    KOINE_TRY(popped);
    if (*popped) return {};
    reply.discard(mark);
  }
  if (timeout && call.may_block()) return call.block_on_lists(names, end, *timeout);
  reply.null_array();
  return {};
}

template <ListEnd end>
Outcome blocking_pop(Call& call) {
  const Parsed<Millis> timeout = timeout_argument(call[call.size() - 1]);
  KOINE_TRY(timeout);
  return pop_first(call, call.from(1).first(call.size() - 2), end, std::nullopt, *timeout);
}

Outcome lmpop(Call& call) {
  const Parsed<MultiPop> wanted = read_multi_pop(call, {"left", "right"});
  KOINE_TRY(wanted);
  const ListEnd end = wanted->end == 0 ? ListEnd::Left : ListEnd::Right;
  return pop_first(call, wanted->names, end, wanted->count, wanted->timeout);
}

/// Pushes before it removes, so that a destination that refuses loses nothing.
Outcome move_element(Call& call, ListEnd from, ListEnd to) {
  const bool blocks = call.command().has(flag::blocks);
  const Parsed<Millis> timeout = blocks ? timeout_argument(call[call.size() - 1]) : Millis(0);
  KOINE_TRY(timeout);
  ListAccess source(call, call[1]);
  if (!call.session().blocker.is_blocked()) KOINE_TRY(source.check_type());
  KOINE_TRY(source.await_turn(from));
  KOINE_TRY(source.prepare_to_take(from));
  std::optional<ElementId> id;
  std::string element;
  KOINE_TRY(source.visit(from, 0, [&](ElementId its_id, ByteView its_bytes) {
    id = its_id;
    element = its_bytes;
    return false;
  }));
  if (!id) {
    if (blocks && call.may_block())
      return call.block_on_lists(call.from(1).first(1), from, *timeout);
    call.reply().null();
    return {};
  }
  // Back to its own place is how clients wait without taking. To store it again would show it twice
  // to the queue's other groups, and lose its headers.
  if (call[1] != call[2] || from != to) {
    ListAccess destination(call, call[2]);
    KOINE_TRY(destination.check_type());
    if (call.may_stall()) KOINE_TRY(call.lists().admit(element.size()));
    KOINE_TRY(destination.push(to, element));
    KOINE_TRY(source.remove({&*id, 1}, true));
  }
  call.reply().bulk(element);
  return {};
}

Outcome lmove(Call& call) {
  const Parsed<ListEnd> from = end_argument(call[3]);
  KOINE_TRY(from);
  const Parsed<ListEnd> to = end_argument(call[4]);
  KOINE_TRY(to);
  return move_element(call, *from, *to);
}

Outcome rpoplpush(Call& call) { return move_element(call, ListEnd::Right, ListEnd::Left); }

}  // namespace

Family pop_commands() {
  constexpr unsigned waits = flag::writes | flag::blocks;
  constexpr KeyPositions all_but_timeout{1, -2, 1};
  static constexpr std::array commands{
      Command{"lpop", -2, flag::writes, one_key, pop<ListEnd::Left>},
      Command{"rpop", -2, flag::writes, one_key, pop<ListEnd::Right>},
      Command{"blpop", -3, waits, all_but_timeout, blocking_pop<ListEnd::Left>},
      Command{"brpop", -3, waits, all_but_timeout, blocking_pop<ListEnd::Right>},
      Command{"lmpop", -4, flag::writes, no_keys, lmpop},
      Command{"blmpop", -5, waits, no_keys, lmpop},
      Command{"lmove", 5, flag::grows, two_keys, lmove},
      Command{"blmove", 6, flag::grows | flag::blocks, two_keys, lmove},
      Command{"rpoplpush", 3, flag::grows, two_keys, rpoplpush},
      Command{"brpoplpush", 4, flag::grows | flag::blocks, two_keys, rpoplpush},
  };
  return commands;
}

}  // namespace koine::redis
