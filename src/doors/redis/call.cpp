#include "doors/redis/call.h"

namespace koine::redis {

Outcome Call::expect_list(ByteView name) {
  if (name.size() > keys::KeySpace::name_size_max) return Error::InvalidName;
  if (!keys().exists(key(name))) return {};
  const bool may_know = keys().allows(Right::Read, name) || keys().allows(Right::Write, name);
  return may_know ? wrong_type() : Refusal(Error::AccessDenied);
}

Parsed<const keys::Entry*> Call::find_entry(ByteView name) {
  const bool writes = command_.has(flag::writes);
  if (const auto allowed = writes ? keys().check_change(name) : Answer<void>(); !allowed) {
    return Refusal(allowed.error());
  }
  const auto entry = keys().find(key(name), command_.has(flag::reads) ? Right::Read : Right::Write);
  if (!entry) return Refusal(entry.error());
  return *entry;
}

Parsed<AnyKey> Call::find_any(ByteView name) {
  const auto entry = find_entry(name);
  KOINE_TRY(entry);
  if (*entry != nullptr) return AnyKey{*entry, false, (*entry)->expiry};
  if (!lists().exists(list_key(name))) return AnyKey{};
  return AnyKey{nullptr, true, lists().expiry(list_key(name))};
}

Outcome Call::change(ByteView name, keys::Effect effect) {
  // What a pop has taken would be lost with its reply.
  if (reply_.is_too_large()) return reply_too_large();
  // A new key would hide the queue from this door when its next message came.
  if (!keys().exists(key(name)) && lists().is_shared(list_key(name))) return Error::NameTaken;
  KOINE_TRY(keys().change(key(name), std::move(effect)));
  return {};
}

Outcome Call::check_way(ByteView name) {
  KOINE_TRY(keys().check_change(name));
  if (keys().exists(key(name))) return {};
  if (lists().is_shared(list_key(name))) return Error::NameTaken;
  if (lists().exists(list_key(name))) KOINE_TRY(lists().length(list_key(name)));
  return {};
}

Outcome Call::make_way(ByteView name) {
  KOINE_TRY(check_way(name));
  if (keys().exists(key(name))) return change(name, keys::Erased{});
  if (lists().exists(list_key(name))) KOINE_TRY(lists().clear(list_key(name)));
  return {};
}

Outcome Call::block_on_lists(Arguments names, ListEnd end, Millis timeout) {
  if (names.size() > Blocker::key_count_max) return Refusal("ERR too many keys to wait for");
  if (!session_.blocker.is_in_line()) {
    for (const ByteView name : names) KOINE_TRY(session_.blocker.await_list(name, end));
  }
  session_.blocker.block(command_, arguments_, timeout);
  has_blocked_ = true;
  return {};
}

Outcome Call::block_on_keys(Arguments names, Millis timeout, Arguments request) {
  if (names.size() > Blocker::key_count_max) return Refusal("ERR too many keys to wait for");
  if (!session_.blocker.is_in_line()) {
    for (const ByteView name : names) session_.blocker.await_key(name);
  }
  session_.blocker.block(command_, request.empty() ? arguments_ : request, timeout);
  has_blocked_ = true;
  return {};
}

}  // namespace koine::redis
