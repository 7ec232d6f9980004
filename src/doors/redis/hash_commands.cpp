#include <array>
#include <cmath>

#include "doors/redis/arithmetic.h"
#include "doors/redis/collection.h"
#include "doors/redis/scan.h"
#include "wire/resp/numbers.h"

namespace koine::redis {
namespace {

std::optional<ByteView> field_of(const keys::Hash* hash, ByteView name) {
  const keys::Hash::Item* item = hash != nullptr ? hash->find(name) : nullptr;
  if (item == nullptr) return std::nullopt;
  return item->value;
}

Outcome set_field(Call& call, ByteView value) {
  return call.change(call[1], keys::FieldsSet{{{call[2], value}}});
}

template <bool Counts>
Outcome hset(Call& call) {
  if (call.size() % 2 != 0) return wrong_arity(call.command().name);
  const auto hash = call.find<keys::Hash>(call[1]);
  KOINE_TRY(hash);
  const auto added = add_members(call, *hash, keys::FieldsSet{fields_in(call.from(2))});
  KOINE_TRY(added);
  Counts ? call.reply().integer(*added) : call.reply().ok();
  return {};
}

Outcome hsetnx(Call& call) {
  const auto hash = call.find<keys::Hash>(call[1]);
  KOINE_TRY(hash);
  const bool is_new = !has_member(*hash, call[2]);
  call.reply().integer(is_new);
  return is_new ? set_field(call, call[3]) : Outcome();
}

template <bool Many>
Outcome hget(Call& call) {
  const auto hash = call.find<keys::Hash>(call[1]);
  KOINE_TRY(hash);
  if (Many) call.reply().array(call.size() - 2);
  for (const ByteView name : call.from(2)) call.reply().bulk_or_null(field_of(*hash, name));
  return {};
}

Outcome hstrlen(Call& call) {
  const auto hash = call.find<keys::Hash>(call[1]);
  KOINE_TRY(hash);
  call.reply().integer(field_of(*hash, call[2]).value_or("").size());
  return {};
}

template <bool Names, bool Values>
Outcome hgetall(Call& call) {
  const auto hash = call.find<keys::Hash>(call[1]);
  KOINE_TRY(hash);
  resp::Reply& reply = call.reply();
  (Names && Values) ? reply.map(size_of(*hash)) : reply.array(size_of(*hash));
  if (*hash == nullptr) return {};
  (*hash)->for_each([&reply](const keys::Hash::Item& field) {
    if (Names) reply.bulk(field.name);
    if (Values) reply.bulk(field.value);
  });
  return {};
}

Outcome hincrby(Call& call) {
  const auto amount = integer_argument(call[3]);
  KOINE_TRY(amount);
  const auto hash = call.find<keys::Hash>(call[1]);
  KOINE_TRY(hash);
  const auto old = resp::to_integer(field_of(*hash, call[2]).value_or("0"));
  if (!old) return Refusal("ERR hash value is not an integer");
  const auto sum = checked_sum(*old, *amount);
  KOINE_TRY(sum);
  call.reply().integer(*sum);
  return set_field(call, std::to_string(*sum));
}

Outcome hincrbyfloat(Call& call) {
  const auto amount = resp::to_long_double(call[3]);
  if (!amount) return not_a_float();
  if (std::isinf(*amount)) return Refusal("ERR value is NaN or Infinity");
  const auto hash = call.find<keys::Hash>(call[1]);
  KOINE_TRY(hash);
  const auto old = resp::to_long_double(field_of(*hash, call[2]).value_or("0"));
  if (!old) return Refusal("ERR hash value is not a float");
  const auto sum = decimal_sum(*old, *amount);
  KOINE_TRY(sum);
  call.reply().bulk(*sum);
  return set_field(call, *sum);
}

Outcome hscan(Call& call) {
  return scan_collection<keys::Hash>(
      call, [](Scan& scan, const keys::Hash::Item& field) { scan.add(field.name, field.value); });
}

}  // namespace

Family hash_commands() {
  static constexpr std::array commands{
      Command{"hset", -4, flag::fills, one_key, hset<true>},
      Command{"hmset", -4, flag::fills, one_key, hset<false>},
      Command{"hsetnx", 4, flag::fills, one_key, hsetnx},
      Command{"hincrby", 4, flag::reads | flag::fills, one_key, hincrby},
      Command{"hincrbyfloat", 4, flag::reads | flag::fills, one_key, hincrbyfloat},
      Command{"hdel", -3, flag::writes, one_key, remove_members<keys::Hash>},
      Command{"hget", 3, flag::reads, one_key, hget<false>},
      Command{"hmget", -3, flag::reads, one_key, hget<true>},
      Command{"hgetall", 2, flag::reads, one_key, hgetall<true, true>},
      Command{"hkeys", 2, flag::reads, one_key, hgetall<true, false>},
      Command{"hvals", 2, flag::reads, one_key, hgetall<false, true>},
      Command{"hexists", 3, flag::reads, one_key, tell_membership<keys::Hash>},
      Command{"hlen", 2, flag::reads, one_key, tell_size<keys::Hash>},
      Command{"hstrlen", 3, flag::reads, one_key, hstrlen},
      Command{"hscan", -3, flag::reads, one_key, hscan},
  };
  return commands;
}

}  // namespace koine::redis
