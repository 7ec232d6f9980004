#include <array>

#include "doors/redis/arithmetic.h"
#include "doors/redis/collection.h"
#include "doors/redis/expiry.h"
#include "wire/resp/numbers.h"

namespace koine::redis {
namespace {

struct SetOptions {
  bool if_missing = false;
  bool if_present = false;
  bool gives_old = false;
  bool keeps_expiry = false;
  bool persists = false;
  std::optional<ByteView> time;
  const TimeScale* scale = nullptr;
};

const TimeScale* scale_named(ByteView word) {
  if (is_word(word, "ex")) return &in_seconds;
  if (is_word(word, "px")) return &in_millis;
  if (is_word(word, "exat")) return &at_second;
  return is_word(word, "pxat") ? &at_milli : nullptr;
}

/// For SET and GETEX, each of which refuses the other's own options afterwards.
Parsed<SetOptions> read_set_options(Arguments words) {
  SetOptions read;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const TimeScale* scale = scale_named(words[index]);
    if (scale != nullptr && index + 1 < words.size() &&
        (read.scale == nullptr || read.scale == scale)) {
      read.scale = scale;
      read.time = words[++index];
    } else if (!take_flag(words[index], {{"nx", read.if_missing},
                                         {"xx", read.if_present},
                                         {"get", read.gives_old},
                                         {"keepttl", read.keeps_expiry},
                                         {"persist", read.persists}})) {
      return syntax_error();
    }
  }
  if ((read.if_missing && read.if_present) || (read.time && (read.keeps_expiry || read.persists))) {
    return syntax_error();
  }
  return read;
}

Parsed<std::optional<WallTime>> expiry_of(Call& call, const SetOptions& options) {
  if (!options.time) return std::optional<WallTime>();
  const auto when = expiry_argument(call, *options.time, *options.scale, 1);
  KOINE_TRY(when);
  return *when;
}

void reply_string(resp::Reply& reply, const keys::String* string) {
  string == nullptr ? reply.null() : reply.bulk(*string);
}

/// Makes the key a string, whatever it was.
Outcome store_string(Call& call, ByteView name, ByteView value, std::optional<WallTime> expiry) {
  KOINE_TRY(call.make_way(name));
  KOINE_TRY(call.change(name, keys::StringSet{value}));
  return expiry ? set_expiry(call, name, expiry) : Outcome();
}

Outcome get(Call& call) {
  const auto string = call.find_source<keys::String>(call[1]);
  KOINE_TRY(string);
  reply_string(call.reply(), *string);
  return {};
}

Outcome set(Call& call) {
  const auto options = read_set_options(call.from(3));
  KOINE_TRY(options);
  if (options->persists) return syntax_error();
  const auto expiry = expiry_of(call, *options);
  KOINE_TRY(expiry);
  if (options->gives_old) KOINE_TRY(get(call));
  const auto found = call.find_any(call[1]);
  KOINE_TRY(found);
  const bool applies = found->exists() ? !options->if_missing : !options->if_present;
  if (applies) {
    KOINE_TRY(
        store_string(call, call[1], call[2], options->keeps_expiry ? found->expiry : *expiry));
  }
  if (!options->gives_old) applies ? call.reply().ok() : call.reply().null();
  return {};
}

template <TimeScale Scale>
Outcome set_expiring(Call& call) {
  const auto when = expiry_argument(call, call[2], Scale, 1);
  KOINE_TRY(when);
  call.reply().ok();
  return store_string(call, call[1], call[3], *when);
}

Outcome getset(Call& call) {
  KOINE_TRY(get(call));
  return store_string(call, call[1], call[2], std::nullopt);
}

Outcome getdel(Call& call) {
  const auto string = call.find<keys::String>(call[1]);
  KOINE_TRY(string);
  reply_string(call.reply(), *string);
  return *string != nullptr ? call.change(call[1], keys::Erased{}) : Outcome();
}

Outcome getex(Call& call) {
  const auto options = read_set_options(call.from(2));
  KOINE_TRY(options);
  if (options->if_missing || options->if_present || options->gives_old || options->keeps_expiry) {
    return syntax_error();
  }
  const auto string = call.find<keys::String>(call[1]);
  KOINE_TRY(string);
  reply_string(call.reply(), *string);
  const bool loses_expiry = options->persists && call.find_any(call[1])->expiry;
  if (*string == nullptr || (!options->time && !loses_expiry)) return {};
  const auto expiry = expiry_of(call, *options);
  KOINE_TRY(expiry);
  return set_expiry(call, call[1], *expiry);
}

Outcome mget(Call& call) {
  call.reply().array(call.size() - 1);
  for (const ByteView name : call.from(1)) {
    const auto entry = call.find_entry(name);
    KOINE_TRY(entry);
    reply_string(call.reply(), *entry != nullptr ? (*entry)->value.as<keys::String>() : nullptr);
  }
  return {};
}

template <bool IfAllMissing>
Outcome mset(Call& call) {
  if (call.size() % 2 == 0) return wrong_arity(call.command().name);
  for (std::size_t index = 1; index < call.size(); index += 2) {
    const auto found = call.find_any(call[index]);
    KOINE_TRY(found);
    if (IfAllMissing && found->exists()) {
      call.reply().integer(0);
      return {};
    }
    KOINE_TRY(call.check_way(call[index]));
  }
  for (std::size_t index = 1; index < call.size(); index += 2) {
    KOINE_TRY(store_string(call, call[index], call[index + 1], std::nullopt));
  }
  IfAllMissing ? call.reply().integer(1) : call.reply().ok();
  return {};
}

template <int Sign>
Outcome increment(Call& call) {
  const auto amount = call.size() > 2 ? integer_argument(call[2]) : Parsed<std::int64_t>(1);
  KOINE_TRY(amount);
  if (Sign < 0 && *amount == INT64_MIN) return Refusal("ERR decrement would overflow");
  const auto string = call.find<keys::String>(call[1]);
  KOINE_TRY(string);
  const auto old = integer_argument(*string != nullptr ? ByteView(**string) : "0");
  KOINE_TRY(old);
  const auto sum = checked_sum(*old, Sign * *amount);
  KOINE_TRY(sum);
  call.reply().integer(*sum);
  return call.change(call[1], keys::StringSet{std::to_string(*sum)});
}

Outcome incrbyfloat(Call& call) {
  const auto string = call.find<keys::String>(call[1]);
  KOINE_TRY(string);
  const auto old = resp::to_long_double(*string != nullptr ? ByteView(**string) : "0");
  const auto amount = resp::to_long_double(call[2]);
  if (!old || !amount) return not_a_float();
  const auto sum = decimal_sum(*old, *amount);
  KOINE_TRY(sum);
  call.reply().bulk(*sum);
  return call.change(call[1], keys::StringSet{*sum});
}

Outcome patch_string(Call& call, std::size_t old_size, std::uint64_t offset, ByteView bytes) {
  if (offset + bytes.size() > call.string_size_max()) {
    return Refusal("ERR string exceeds maximum allowed size (proto-max-bulk-len)");
  }
  call.reply().integer(std::max(old_size, offset + bytes.size()));
  return call.change(call[1], keys::StringPatched{offset, bytes});
}

Outcome append(Call& call) {
  const auto string = call.find<keys::String>(call[1]);
  KOINE_TRY(string);
  return patch_string(call, size_of(*string), size_of(*string), call[2]);
}

Outcome setrange(Call& call) {
  const auto offset = integer_argument(call[2]);
  KOINE_TRY(offset);
  if (*offset < 0) return Refusal("ERR offset is out of range");
  const auto string = call.find<keys::String>(call[1]);
  KOINE_TRY(string);
  if (!call[3].empty()) return patch_string(call, size_of(*string), *offset, call[3]);
  call.reply().integer(size_of(*string));
  return {};
}

Outcome getrange(Call& call) {
  const auto start = integer_argument(call[2]);
  KOINE_TRY(start);
  const auto stop = integer_argument(call[3]);
  KOINE_TRY(stop);
  const auto string = call.find<keys::String>(call[1]);
  KOINE_TRY(string);
  const Slice slice = string_slice_of(*start, *stop, size_of(*string));
  call.reply().bulk(slice.count > 0 ? ByteView(**string).substr(slice.first, slice.count) : "");
  return {};
}

}  // namespace

Family string_commands() {
  constexpr unsigned updates = flag::reads | flag::fills;
  constexpr KeyPositions paired_keys{1, -1, 2};
  static constexpr std::array commands{
      Command{"get", 2, flag::reads, one_key, get},
      Command{"mget", -2, flag::reads, all_keys, mget},
      Command{"strlen", 2, flag::reads, one_key, tell_size<keys::String>},
      Command{"getrange", 4, flag::reads, one_key, getrange},
      Command{"substr", 4, flag::reads, one_key, getrange},
      Command{"getdel", 2, flag::reads | flag::writes, one_key, getdel},
      Command{"getex", -2, flag::reads | flag::writes, one_key, getex},
      Command{"set", -3, flag::fills, one_key, set},
      Command{"setnx", 3, flag::fills, one_key, mset<true>},
      Command{"setex", 4, flag::fills, one_key, set_expiring<in_seconds>},
      Command{"psetex", 4, flag::fills, one_key, set_expiring<in_millis>},
      Command{"mset", -3, flag::fills, paired_keys, mset<false>},
      Command{"msetnx", -3, flag::fills, paired_keys, mset<true>},
      Command{"append", 3, flag::fills, one_key, append},
      Command{"setrange", 4, flag::fills, one_key, setrange},
      Command{"getset", 3, updates, one_key, getset},
      Command{"incr", 2, updates, one_key, increment<1>},
      Command{"decr", 2, updates, one_key, increment<-1>},
      Command{"incrby", 3, updates, one_key, increment<1>},
      Command{"decrby", 3, updates, one_key, increment<-1>},
      Command{"incrbyfloat", 3, updates, one_key, incrbyfloat},
  };
  return commands;
}

}  // namespace koine::redis
