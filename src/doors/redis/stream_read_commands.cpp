#include <array>
#include <deque>

#include "doors/redis/collection.h"
#include "doors/redis/stream_id.h"
#include "wire/resp/numbers.h"

namespace koine::redis {
namespace {

template <typename Iterator>
void reply_entries(resp::Reply& reply, Iterator next, const Iterator& end, std::size_t count_max) {
  const std::size_t mark = reply.mark();
  std::size_t count = 0;
  for (; next != end && count < count_max && !reply.is_too_large(); ++next, ++count) {
    reply.array(2);
    reply.bulk(to_text(next->first));
    reply.array(2 * next->second.size());
    for (const auto& [name, value] : next->second) {
      reply.bulk(name);
      reply.bulk(value);
    }
  }
  reply.wrap_in_array(mark, count);
}

Parsed<keys::StreamId> interval_end_argument(ByteView word, bool is_start) {
  if (word == "-") return keys::StreamId{};
  if (word == "+") return highest_stream_id;
  const bool is_open = word.size() > 1 && word.starts_with('(');
  auto id = stream_id_argument(word.substr(is_open ? 1 : 0), is_start ? 0 : UINT64_MAX);
  if (!id || !is_open) return id;
  if (const auto inside = is_start ? id_after(*id) : id_before(*id)) return *inside;
  return Refusal(is_start ? "ERR invalid start ID for the interval"
                          : "ERR invalid end ID for the interval");
}

template <bool IsReversed>
Outcome xrange(Call& call) {
  const auto start = interval_end_argument(call[IsReversed ? 3 : 2], true);
  KOINE_TRY(start);
  const auto stop = interval_end_argument(call[IsReversed ? 2 : 3], false);
  KOINE_TRY(stop);
  std::size_t count_max = SIZE_MAX;
  for (std::size_t index = 4; index < call.size(); index += 2) {
    if (!is_word(call[index], "count") || index + 1 == call.size()) return syntax_error();
    const auto count = integer_argument(call[index + 1]);
    KOINE_TRY(count);
    count_max = std::max<std::int64_t>(*count, 0);
  }
  const auto stream = call.find<keys::Stream>(call[1]);
  KOINE_TRY(stream);
  if (*stream == nullptr || count_max == 0) {
    *stream == nullptr ? call.reply().array(0) : call.reply().null_array();
    return {};
  }
  const auto first = (*stream)->entries.lower_bound(*start);
  const auto end = *start > *stop ? first : (*stream)->entries.upper_bound(*stop);
  if (IsReversed) {
    reply_entries(call.reply(), std::reverse_iterator(end), std::reverse_iterator(first),
                  count_max);
  } else {
    reply_entries(call.reply(), first, end, count_max);
  }
  return {};
}

struct ReadQuery {
  std::size_t count_max = SIZE_MAX;
  std::optional<Millis> timeout;
  Arguments names;
  Arguments ids;
};

Parsed<ReadQuery> read_xread(Arguments rest) {
  ReadQuery query;
  for (; rest.size() > 1 && !is_word(rest[0], "streams"); rest = rest.subspan(2)) {
    const auto number = resp::to_integer(rest[1]);
    if (is_word(rest[0], "count")) {
      if (!number) return not_an_integer();
      query.count_max = *number > 0 ? *number : SIZE_MAX;
    } else if (is_word(rest[0], "block")) {
      if (!number) return Refusal("ERR timeout is not an integer or out of range");
      if (*number < 0) return Refusal("ERR timeout is negative");
      query.timeout = Millis(*number);
    } else {
      return syntax_error();
    }
  }
  if (rest.size() < 2) return syntax_error();
  if (rest.size() % 2 == 0) {
    return Refusal(
        "ERR Unbalanced XREAD list of streams: for each stream key an ID or '$' must be "
        "specified.");
  }
  query.names = rest.subspan(1, rest.size() / 2);
  query.ids = rest.last(rest.size() / 2);
  return query;
}

struct StreamPlace {
  ByteView name;
  const keys::Stream* stream = nullptr;
  /// What is wanted comes after this.
  keys::StreamId seen;

  [[nodiscard]] bool has_more() const {
    return stream != nullptr && stream->entries.upper_bound(seen) != stream->entries.end();
  }
};

Parsed<std::vector<StreamPlace>> find_places(Call& call, const ReadQuery& query) {
  std::vector<StreamPlace> places;
  for (std::size_t index = 0; index < query.names.size(); ++index) {
    auto stream = call.find<keys::Stream>(query.names[index]);
    // A key that takes another type meanwhile does not end the wait.
    if (!stream && call.session().blocker.is_blocked()) stream = nullptr;
    KOINE_TRY(stream);
    StreamPlace& place = places.emplace_back(StreamPlace{query.names[index], *stream});
    if (query.ids[index] != "$") {
      const auto id = stream_id_argument(query.ids[index]);
      KOINE_TRY(id);
      place.seen = *id;
    } else if (*stream != nullptr) {
      place.seen = (*stream)->last_id;
    }
  }
  return places;
}

/// `$` means the end as it is now, so the request is kept with ids in its place.
Outcome await_entries(Call& call, const ReadQuery& query, const std::vector<StreamPlace>& places,
                      Millis timeout) {
  const Arguments head = call.from(0).first(call.size() - places.size());
  std::vector<ByteView> request(head.begin(), head.end());
  std::deque<std::string> ids;
  for (const StreamPlace& place : places)
    request.emplace_back(ids.emplace_back(to_text(place.seen)));
  return call.block_on_keys(query.names, timeout, request);
}

Outcome xread(Call& call) {
  const auto query = read_xread(call.from(1));
  KOINE_TRY(query);
  const auto places = find_places(call, *query);
  KOINE_TRY(places);
  resp::Reply& reply = call.reply();
  const std::size_t count = std::ranges::count_if(*places, &StreamPlace::has_more);
  if (count == 0) {
    if (query->timeout && call.may_block())
      return await_entries(call, *query, *places, *query->timeout);
    reply.null_array();
    return {};
  }
  reply.is_resp3() ? reply.map(count) : reply.array(count);
  for (const StreamPlace& place : *places) {
    if (!place.has_more()) continue;
    if (!reply.is_resp3()) reply.array(2);
    reply.bulk(place.name);
    const auto& entries = place.stream->entries;
    reply_entries(reply, entries.upper_bound(place.seen), entries.end(), query->count_max);
  }
  return {};
}

Outcome xlen(Call& call) {
  const auto stream = call.find<keys::Stream>(call[1]);
  KOINE_TRY(stream);
  call.reply().integer(*stream != nullptr ? (*stream)->entries.size() : 0);
  return {};
}

}  // namespace

Family stream_read_commands() {
  static constexpr std::array commands{
      Command{"xlen", 2, flag::reads, one_key, xlen},
      Command{"xrange", -4, flag::reads, one_key, xrange<false>},
      Command{"xrevrange", -4, flag::reads, one_key, xrange<true>},
      Command{"xread", -4, flag::reads | flag::blocks, no_keys, xread},
  };
  return commands;
}

}  // namespace koine::redis
