#include <array>

#include "doors/redis/call.h"
#include "doors/redis/glob.h"

namespace koine::redis {
namespace {

Outcome check_channel(Call& call, std::optional<Right> right, ByteView name) {
  if (name.size() > Channels::name_size_max) return Refusal("ERR the channel's name is too long");
  if (!right || call.keys().allows(*right, name)) return {};
  return Refusal(
      "NOPERM this user has no permissions to access one of the channels used as arguments");
}

void confirm_subscription(Call& call, std::optional<ByteView> name) {
  call.reply().push(3);
  call.reply().bulk(call.command().name);
  call.reply().bulk_or_null(name);
  call.reply().integer(call.session().subscriptions.count());
}

template <Channels::Kind Kind>
Outcome subscribe(Call& call) {
  Channels& channels = call.hub().channels;
  const Arguments names = call.from(1);
  if (call.session().subscriptions.count() + names.size() > Channels::subscriptions_max ||
      (Kind == Channels::Pattern &&
       channels.audiences(Kind).size() + names.size() > Channels::patterns_max)) {
    return Refusal("ERR too many subscriptions");
  }
  // What a pattern may hear is decided for each message.
  const auto right = Kind == Channels::Channel ? std::optional(Right::Read) : std::nullopt;
  for (const ByteView name : names) KOINE_TRY(check_channel(call, right, name));
  for (const ByteView name : names) {
    channels.subscribe(call.session(), Kind, name);
    confirm_subscription(call, name);
  }
  return {};
}

template <Channels::Kind Kind>
Outcome unsubscribe(Call& call) {
  const auto& held = call.session().subscriptions.by_kind[Kind];
  const auto names = call.size() > 1
                         ? std::vector<std::string>(call.from(1).begin(), call.from(1).end())
                         : std::vector<std::string>(held.begin(), held.end());
  for (const std::string& name : names) {
    call.hub().channels.unsubscribe(call.session(), Kind, name);
    confirm_subscription(call, name);
  }
  if (names.empty()) confirm_subscription(call, std::nullopt);
  return {};
}

Outcome publish(Call& call) {
  KOINE_TRY(check_channel(call, Right::Write, call[1]));
  const auto count = call.hub().channels.publish(call[1], call[2], call.time_max());
  KOINE_TRY(count);
  call.reply().integer(*count);
  return {};
}

Outcome pubsub_channels(Call& call) {
  if (call.size() > 3) return wrong_arity(call.command().name);
  Globber globber(call.time_max());
  const std::size_t mark = call.reply().mark();
  std::size_t count = 0;
  for (const auto& [name, audience] : call.hub().channels.audiences(Channels::Channel)) {
    if (call.size() == 3 && !globber.matches(call[2], name)) continue;
    if (!call.keys().allows(Right::Read, name)) continue;
    call.reply().bulk(name);
    ++count;
  }
  call.reply().wrap_in_array(mark, count);
  return globber.check();
}

Outcome pubsub_numsub(Call& call) {
  const Channels::Audiences& audiences = call.hub().channels.audiences(Channels::Channel);
  call.reply().array(2 * call.from(2).size());
  for (const ByteView name : call.from(2)) {
    const auto found =
        call.keys().allows(Right::Read, name) ? audiences.find(name) : audiences.end();
    call.reply().bulk(name);
    call.reply().integer(found == audiences.end() ? 0 : found->second.size());
  }
  return {};
}

Outcome pubsub_numpat(Call& call) {
  call.reply().integer(call.hub().channels.audiences(Channels::Pattern).size());
  return {};
}

}  // namespace

Family pubsub_commands() {
  // These answer once for each name, which would not fit in another reply.
  constexpr unsigned listens = flag::while_subscribed | flag::no_script | flag::no_transaction;
  static constexpr std::array commands{
      Command{"subscribe", -2, listens, no_keys, subscribe<Channels::Channel>},
      Command{"psubscribe", -2, listens, no_keys, subscribe<Channels::Pattern>},
      Command{"unsubscribe", -1, listens, no_keys, unsubscribe<Channels::Channel>},
      Command{"punsubscribe", -1, listens, no_keys, unsubscribe<Channels::Pattern>},
      Command{"publish", 3, 0, no_keys, publish},
      Command{"pubsub", -2},
      Command{"pubsub|channels", -2, 0, no_keys, pubsub_channels},
      Command{"pubsub|numsub", -2, 0, no_keys, pubsub_numsub},
      Command{"pubsub|numpat", 2, 0, no_keys, pubsub_numpat},
  };
  return commands;
}

}  // namespace koine::redis
