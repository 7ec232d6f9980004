#include <fmt/core.h>

#include <array>

#include "doors/redis/list_access.h"

namespace koine::redis {
namespace {

template <ListEnd end, bool creates>
Outcome push(Call& call) {
  ListAccess list(call, call[1]);
  KOINE_TRY(list.check_type());
  std::uint64_t length = 0;
  if (creates || list.exists()) {
    for (const ByteView element : call.from(2)) {
      const Parsed<std::uint64_t> pushed = list.push(end, element, !call.session().step.may_move);
      KOINE_TRY(pushed);
      length = *pushed;
    }
  }
  call.reply().integer(length);
  return {};
}

Outcome llen(Call& call) {
  const Parsed<std::uint64_t> length = ListAccess(call, call[1]).length();
  KOINE_TRY(length);
  call.reply().integer(*length);
  return {};
}

/// Visits the element at `index`, from the nearer end. Visits nothing if there is none.
Outcome visit_index(ListAccess& list, std::int64_t index, std::uint64_t length,
                    const ListHandle::Visit& visit) {
  const std::uint64_t from_left = index < 0 ? length + index : index;
  if (from_left >= length) return {};
  return from_left <= length / 2 ? list.visit(ListEnd::Left, from_left, visit)
                                 : list.visit(ListEnd::Right, length - 1 - from_left, visit);
}

Outcome lindex(Call& call) {
  ListAccess list(call, call[1]);
  const Parsed<std::uint64_t> length = list.length();
  KOINE_TRY(length);
  bool is_found = false;
  if (*length > 0) {
    const Parsed<std::int64_t> index = integer_argument(call[2]);
    KOINE_TRY(index);
    KOINE_TRY(visit_index(list, *index, *length, [&](ElementId, ByteView element) {
      call.reply().bulk(element);
      is_found = true;
      return false;
    }));
  }
  if (!is_found) call.reply().null();
  return {};
}

Outcome lset(Call& call) {
  ListAccess list(call, call[1]);
  const Parsed<std::uint64_t> length = list.length();
  KOINE_TRY(length);
  if (*length == 0) return no_such_key();
  const Parsed<std::int64_t> index = integer_argument(call[2]);
  KOINE_TRY(index);
  std::optional<ElementId> old;
  KOINE_TRY(visit_index(list, *index, *length, [&](ElementId id, ByteView) {
    old = id;
    return false;
  }));
  if (!old) return Refusal("ERR index out of range");
  KOINE_TRY(list.insert(*old, ListEnd::Right, call[3]));
  KOINE_TRY(list.remove({&*old, 1}));
  call.reply().ok();
  return {};
}

Outcome linsert(Call& call) {
  const bool is_after = is_word(call[2], "after");
  if (!is_after && !is_word(call[2], "before")) return syntax_error();
  ListAccess list(call, call[1]);
  const Parsed<std::uint64_t> length = list.length();
  KOINE_TRY(length);
  std::optional<ElementId> pivot;
  KOINE_TRY(list.visit(ListEnd::Left, 0, [&](ElementId id, ByteView element) {
    if (element == call[3]) pivot = id;
    return !pivot;
  }));
  if (!pivot) {
    call.reply().integer(*length == 0 ? 0 : -1);
    return {};
  }
  const Parsed<std::uint64_t> grown =
      list.insert(*pivot, is_after ? ListEnd::Right : ListEnd::Left, call[4]);
  KOINE_TRY(grown);
  call.reply().integer(*grown);
  return {};
}

struct ListRange {
  Slice slice;
  std::uint64_t length = 0;
};

Parsed<ListRange> range_argument(Call& call, ListAccess& list) {
  const Parsed<std::int64_t> start = integer_argument(call[2]);
  KOINE_TRY(start);
  const Parsed<std::int64_t> stop = integer_argument(call[3]);
  KOINE_TRY(stop);
  const Parsed<std::uint64_t> length = list.length();
  KOINE_TRY(length);
  return ListRange{slice_of(*start, *stop, *length), *length};
}

Outcome lrange(Call& call) {
  ListAccess list(call, call[1]);
  const Parsed<ListRange> range = range_argument(call, list);
  KOINE_TRY(range);
  resp::Reply& reply = call.reply();
  const std::size_t mark = reply.mark();
  std::uint64_t count = 0;
  if (range->slice.count > 0) {
    KOINE_TRY(list.visit(ListEnd::Left, range->slice.first, [&](ElementId, ByteView element) {
      reply.bulk(element);
      return ++count < range->slice.count && !reply.is_too_large();
    }));
  }
  reply.wrap_in_array(mark, count);
  return {};
}

Outcome ltrim(Call& call) {
  ListAccess list(call, call[1]);
  const Parsed<ListRange> range = range_argument(call, list);
  KOINE_TRY(range);
  const auto [first, count] = range->slice;
  KOINE_TRY(list.trim(ListEnd::Left, first));
  KOINE_TRY(list.trim(ListEnd::Right, range->length - first - count));
  call.reply().ok();
  return {};
}

/// The end that a signed count starts from, and its size.
std::pair<ListEnd, std::uint64_t> direction_of(std::int64_t count) {
  const auto bits = static_cast<std::uint64_t>(count);
  return count < 0 ? std::pair(ListEnd::Right, -bits) : std::pair(ListEnd::Left, bits);
}

Outcome lrem(Call& call) {
  const Parsed<std::int64_t> count = integer_argument(call[2]);
  KOINE_TRY(count);
  ListAccess list(call, call[1]);
  KOINE_TRY(list.check_type());
  const auto direction = direction_of(*count);
  std::vector<ElementId> found;
  KOINE_TRY(list.visit(direction.first, 0, [&](ElementId id, ByteView element) {
    if (element != call[3]) return true;
    found.push_back(id);
    return found.size() != direction.second;
  }));
  KOINE_TRY(list.remove(found));
  call.reply().integer(found.size());
  return {};
}

struct PositionQuery {
  std::int64_t rank = 1;
  /// In these two, 0 is no limit.
  std::optional<std::uint64_t> count;
  std::uint64_t compared_max = 0;
};

Parsed<PositionQuery> position_query(Arguments options) {
  PositionQuery query;
  for (; options.size() >= 2; options = options.subspan(2)) {
    if (is_word(options[0], "rank")) {
      const Parsed<std::int64_t> rank = integer_argument(options[1]);
      KOINE_TRY(rank);
      if (*rank == INT64_MIN) {
        return Refusal(fmt::format("ERR value is out of range, value must between {} and {}",
                                   -INT64_MAX, INT64_MAX));
      }
      if (*rank == 0) {
        return Refusal(
            "ERR RANK can't be zero: use 1 to start from the first match, 2 from the second ... "
            "or use negative to start from the end of the list");
      }
      query.rank = *rank;
    } else if (is_word(options[0], "count")) {
      const Parsed<std::int64_t> count = count_argument(options[1], "ERR COUNT can't be negative");
      KOINE_TRY(count);
      query.count = *count;
    } else if (is_word(options[0], "maxlen")) {
      const Parsed<std::int64_t> most = count_argument(options[1], "ERR MAXLEN can't be negative");
      KOINE_TRY(most);
      query.compared_max = *most;
    } else {
      break;
    }
  }
  if (!options.empty()) return syntax_error();
  return query;
}

Outcome lpos(Call& call) {
  const Parsed<PositionQuery> query = position_query(call.from(3));
  KOINE_TRY(query);
  ListAccess list(call, call[1]);
  const Parsed<std::uint64_t> length = list.length();
  KOINE_TRY(length);
  const auto direction = direction_of(query->rank);
  const std::size_t mark = call.reply().mark();
  std::uint64_t compared = 0;
  std::uint64_t matched = 0;
  std::uint64_t shown = 0;
  KOINE_TRY(list.visit(direction.first, 0, [&](ElementId, ByteView element) {
    ++compared;
    if (element == call[2] && ++matched >= direction.second) {
      call.reply().integer(direction.first == ListEnd::Left ? compared - 1 : *length - compared);
      if (++shown == query->count.value_or(1)) return false;
    }
    return compared != query->compared_max;
  }));
  if (query->count) {
    call.reply().wrap_in_array(mark, shown);
  } else if (shown == 0) {
    call.reply().null();
  }
  return {};
}

}  // namespace

Family list_commands() {
  static constexpr std::array commands{
      Command{"lpush", -3, flag::grows, one_key, push<ListEnd::Left, true>},
      Command{"rpush", -3, flag::grows, one_key, push<ListEnd::Right, true>},
      Command{"lpushx", -3, flag::grows, one_key, push<ListEnd::Left, false>},
      Command{"rpushx", -3, flag::grows, one_key, push<ListEnd::Right, false>},
      Command{"llen", 2, flag::reads, one_key, llen},
      Command{"lindex", 3, flag::reads, one_key, lindex},
      Command{"lrange", 4, flag::reads, one_key, lrange},
      Command{"lpos", -3, flag::reads, one_key, lpos},
      Command{"lset", 4, flag::grows, one_key, lset},
      Command{"linsert", 5, flag::grows, one_key, linsert},
      Command{"lrem", 4, flag::writes, one_key, lrem},
      Command{"ltrim", 4, flag::writes, one_key, ltrim},
  };
  return commands;
}

}  // namespace koine::redis
