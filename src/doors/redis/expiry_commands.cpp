#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "doors/redis/expiry.h"

namespace koine::redis {
namespace {

struct ExpiryConditions {
  bool if_none = false;
  bool if_any = false;
  bool if_later = false;
  bool if_sooner = false;

  /// No expiry is later than any.
  [[nodiscard]] bool allow(std::optional<WallTime> old, WallTime wanted) const {
    if (!old) return !if_any && !if_later;
    return !if_none && (!if_later || wanted > *old) && (!if_sooner || wanted < *old);
  }
};

Parsed<ExpiryConditions> read_conditions(Arguments words) {
  ExpiryConditions read;
  for (const ByteView word : words) {
    if (!take_flag(word, {{"nx", read.if_none},
                          {"xx", read.if_any},
                          {"gt", read.if_later},
                          {"lt", read.if_sooner}})) {
      return Refusal(fmt::format("ERR Unsupported option {}", shortened(word, 128)));
    }
  }
  if (read.if_none && (read.if_any || read.if_later || read.if_sooner)) {
    return Refusal("ERR NX and XX, GT or LT options at the same time are not compatible");
  }
  if (read.if_later && read.if_sooner) {
    return Refusal("ERR GT and LT options at the same time are not compatible");
  }
  return read;
}

template <TimeScale Scale>
Outcome expire(Call& call) {
  const auto conditions = read_conditions(call.from(3));
  KOINE_TRY(conditions);
  const auto when = expiry_argument(call, call[2], Scale, INT64_MIN);
  KOINE_TRY(when);
  const auto found = call.find_any(call[1]);
  KOINE_TRY(found);
  const bool applies = found->exists() && conditions->allow(found->expiry, *when);
  if (applies) KOINE_TRY(set_expiry(call, call[1], *when));
  call.reply().integer(applies);
  return {};
}

template <TimeScale Scale>
Outcome time_to_live(Call& call) {
  const auto found = call.find_any(call[1]);
  KOINE_TRY(found);
  if (!found->expiry) {
    call.reply().integer(found->exists() ? -1 : -2);
    return {};
  }
  const auto millis = static_cast<std::uint64_t>(
      (*found->expiry - (Scale.is_absolute ? WallTime() : call.now())).count());
  call.reply().integer((millis + (Scale.millis_per_unit / 2)) / Scale.millis_per_unit);
  return {};
}

Outcome persist(Call& call) {
  const auto found = call.find_any(call[1]);
  KOINE_TRY(found);
  if (found->expiry) KOINE_TRY(set_expiry(call, call[1], std::nullopt));
  call.reply().integer(found->expiry.has_value());
  return {};
}

}  // namespace

Parsed<WallTime> expiry_argument(Call& call, ByteView argument, TimeScale scale,
                                 std::int64_t count_min) {
  const auto count = integer_argument(argument);
  KOINE_TRY(count);
  const std::int64_t base = scale.is_absolute ? 0 : call.now().time_since_epoch().count();
  std::int64_t millis = 0;
  if (*count < count_min || __builtin_mul_overflow(*count, scale.millis_per_unit, &millis) ||
      __builtin_add_overflow(millis, base, &millis)) {
    return Refusal(fmt::format("ERR invalid expire time in '{}' command", call.command().name));
  }
  return WallTime(Millis(millis));
}

Outcome set_expiry(Call& call, ByteView name, std::optional<WallTime> when) {
  const bool has_passed = when && *when <= call.now();
  if (call.keys().exists(call.key(name))) {
    return has_passed ? call.change(name, keys::Erased{})
                      : call.change(name, keys::ExpirySet{when});
  }
  const ListKey list = call.list_key(name);
  KOINE_TRY(has_passed ? call.lists().clear(list) : call.lists().set_expiry(list, when));
  return {};
}

Family expiry_commands() {
  static constexpr std::array commands{
      Command{"expire", -3, flag::writes, one_key, expire<in_seconds>},
      Command{"pexpire", -3, flag::writes, one_key, expire<in_millis>},
      Command{"expireat", -3, flag::writes, one_key, expire<at_second>},
      Command{"pexpireat", -3, flag::writes, one_key, expire<at_milli>},
      Command{"persist", 2, flag::writes, one_key, persist},
      Command{"ttl", 2, flag::reads, one_key, time_to_live<in_seconds>},
      Command{"pttl", 2, flag::reads, one_key, time_to_live<in_millis>},
      Command{"expiretime", 2, flag::reads, one_key, time_to_live<at_second>},
      Command{"pexpiretime", 2, flag::reads, one_key, time_to_live<at_milli>},
  };
  return commands;
}

}  // namespace koine::redis
