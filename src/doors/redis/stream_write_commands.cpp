#include <array>

#include "doors/redis/collection.h"
#include "doors/redis/stream_id.h"

namespace koine::redis {
namespace {

/// With `~`, entries go this many at a time.
constexpr std::size_t trim_block = 100;

struct StreamOptions {
  std::optional<std::size_t> length_max;
  std::optional<keys::StreamId> id_min;
  bool is_rough = false;
  /// 0 is none.
  std::optional<std::size_t> limit;
  bool needs_stream = false;

  [[nodiscard]] bool trims() const { return length_max || id_min; }
};

/// Reads MAXLEN or MINID, and gives how many words it has. Requires: there are two.
Parsed<std::size_t> read_threshold(Arguments words, StreamOptions& read) {
  if (read.trims()) {
    return Refusal(
        "ERR syntax error, MAXLEN and MINID options at the same time are not compatible");
  }
  const std::size_t place = words.size() > 2 && (words[1] == "~" || words[1] == "=") ? 2 : 1;
  read.is_rough = place == 2 && words[1] == "~";
  if (is_word(words[0], "maxlen")) {
    const auto length = integer_argument(words[place]);
    KOINE_TRY(length);
    if (*length < 0) return Refusal("ERR The MAXLEN argument must be >= 0.");
    read.length_max = *length;
  } else {
    const auto id = stream_id_argument(words[place]);
    KOINE_TRY(id);
    read.id_min = *id;
  }
  return place + 1;
}

/// Gives the words from the first that is no option.
Parsed<Arguments> read_stream_options(Arguments rest, bool adds, StreamOptions& read) {
  while (!rest.empty()) {
    if (rest.size() > 1 && choice_of(rest[0], {"maxlen", "minid"})) {
      const auto size = read_threshold(rest, read);
      KOINE_TRY(size);
      rest = rest.subspan(*size);
    } else if (rest.size() > 1 && is_word(rest[0], "limit")) {
      const auto limit = integer_argument(rest[1]);
      KOINE_TRY(limit);
      if (*limit < 0) return Refusal("ERR The LIMIT argument must be >= 0.");
      read.limit = *limit;
      rest = rest.subspan(2);
    } else if (adds && take_flag(rest[0], {{"nomkstream", read.needs_stream}})) {
      rest = rest.subspan(1);
    } else {
      break;
    }
  }
  return rest;
}

Outcome check_stream_options(const StreamOptions& options, bool adds) {
  if (options.limit.value_or(0) > 0 && !options.trims()) {
    return Refusal("ERR syntax error, LIMIT cannot be used without specifying a trimming strategy");
  }
  if (!adds && !options.trims()) {
    return Refusal("ERR syntax error, XTRIM must be called with a trimming strategy");
  }
  if (options.limit && !options.is_rough) {
    return Refusal("ERR syntax error, LIMIT cannot be used without the special ~ option");
  }
  return {};
}

std::size_t excess_of(const keys::Stream& stream, const StreamOptions& options) {
  const std::size_t size = stream.entries.size();
  std::size_t limit = options.is_rough ? options.limit.value_or(100 * trim_block) : 0;
  if (limit == 0) limit = size;
  std::size_t count = size - std::min(size, options.length_max.value_or(size));
  for (auto next = stream.entries.begin();
       options.id_min && count < limit && count < size && next->first < *options.id_min; ++next) {
    ++count;
  }
  count = std::min(count, limit);
  return options.is_rough && count < size ? count - (count % trim_block) : count;
}

Parsed<std::size_t> trim_stream(Call& call, const StreamOptions& options) {
  const auto stream = call.find<keys::Stream>(call[1]);
  KOINE_TRY(stream);
  const std::size_t count = *stream != nullptr ? excess_of(**stream, options) : 0;
  if (count > 0) KOINE_TRY(call.change(call[1], keys::StreamTrimmed{count}));
  return count;
}

/// The id of a new entry, either part of which may be left to the broker.
struct WantedId {
  std::optional<std::uint64_t> time;
  std::optional<std::uint64_t> sequence;
};

Parsed<WantedId> wanted_id_argument(ByteView word) {
  if (word == "*") return WantedId{};
  const bool is_open = word.ends_with("-*") && word.find('-') == word.size() - 2;
  const auto id = stream_id_argument(word.substr(0, word.size() - (is_open ? 2 : 0)));
  KOINE_TRY(id);
  return WantedId{id->time, is_open ? std::nullopt : std::optional(id->sequence)};
}

Parsed<keys::StreamId> choose_id(const WantedId& wanted, keys::StreamId last, WallTime now) {
  const auto next = id_after(last);
  if (!next) {
    return Refusal("ERR The stream has exhausted the last possible ID, unable to add more items");
  }
  if (!wanted.time) {
    return std::max(*next, {static_cast<std::uint64_t>(now.time_since_epoch().count()), 0});
  }
  const keys::StreamId id{
      *wanted.time, wanted.sequence.value_or(*wanted.time == next->time ? next->sequence : 0)};
  if (id > last) return id;
  return Refusal(
      "ERR The ID specified in XADD is equal or smaller than the target stream top item");
}

Outcome xadd(Call& call) {
  StreamOptions options;
  const auto rest = read_stream_options(call.from(2), true, options);
  KOINE_TRY(rest);
  const auto wanted = wanted_id_argument(rest->empty() ? "*" : rest->front());
  KOINE_TRY(wanted);
  KOINE_TRY(check_stream_options(options, true));
  if (rest->size() < 3 || rest->size() % 2 == 0) return wrong_arity("xadd");
  if (wanted->time == 0U && wanted->sequence == 0U) {
    return Refusal("ERR The ID specified in XADD must be greater than 0-0");
  }
  const auto stream = call.find<keys::Stream>(call[1]);
  KOINE_TRY(stream);
  if (*stream == nullptr && options.needs_stream) {
    call.reply().null();
    return {};
  }
  const auto id =
      choose_id(*wanted, *stream != nullptr ? (*stream)->last_id : keys::StreamId{}, call.now());
  KOINE_TRY(id);
  KOINE_TRY(call.change(call[1], keys::EntryAdded{*id, fields_in(rest->subspan(1))}));
  if (options.trims()) KOINE_TRY(trim_stream(call, options));
  call.signal(call[1]);
  call.reply().bulk(to_text(*id));
  return {};
}

Outcome xtrim(Call& call) {
  StreamOptions options;
  const auto rest = read_stream_options(call.from(2), false, options);
  KOINE_TRY(rest);
  if (!rest->empty()) return syntax_error();
  KOINE_TRY(check_stream_options(options, false));
  const auto count = trim_stream(call, options);
  KOINE_TRY(count);
  call.reply().integer(*count);
  return {};
}

Outcome xdel(Call& call) {
  const auto stream = call.find<keys::Stream>(call[1]);
  KOINE_TRY(stream);
  std::set<keys::StreamId> ids;
  for (const ByteView word : *stream != nullptr ? call.from(2) : Arguments()) {
    const auto id = stream_id_argument(word);
    KOINE_TRY(id);
    if ((*stream)->entries.contains(*id)) ids.insert(*id);
  }
  call.reply().integer(ids.size());
  if (ids.empty()) return {};
  return call.change(call[1], keys::EntriesRemoved{{ids.begin(), ids.end()}});
}

}  // namespace

Family stream_write_commands() {
  static constexpr std::array commands{
      Command{"xadd", -5, flag::fills, one_key, xadd},
      Command{"xtrim", -4, flag::writes, one_key, xtrim},
      Command{"xdel", -3, flag::writes, one_key, xdel},
  };
  return commands;
}

}  // namespace koine::redis
