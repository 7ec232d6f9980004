#include "doors/amqp10/service_bus/session_receiver.h"

#include "base/utf8.h"
#include "doors/amqp10/engine/client.h"

namespace koine::amqp10::service_bus {
namespace {

constexpr std::string_view session_filter = "com.microsoft:session-filter";

Millis wait_asked_by(const Attach& attach) {
  constexpr std::uint64_t usual = 60'000;
  const Item asked = Item::of(attach.properties).find(condition::timeout);
  return Millis(std::min<std::uint64_t>(asked.as_unsigned().value_or(usual), UINT32_MAX));
}

/// .NET counts tenths of a microsecond from the year 1.
std::int64_t ticks_of(WallTime time) {
  constexpr std::int64_t ticks_at_epoch = 621'355'968'000'000'000;
  return ticks_at_epoch + (time.time_since_epoch().count() * 10'000);
}

}  // namespace

SessionReceiver::SessionReceiver(const Attaching& attaching, Entity entity, Pass pass,
                                 SessionLocks& locks)
    : Receiver(attaching, std::move(entity), std::move(pass)),
      locks_(locks),
      address_(attaching.address().value_or("")),
      filter_descriptors_(session_filter_of(*attaching.source).value().descriptors),
      deadline_(host().instant() + wait_asked_by(attaching.attach)) {}

SessionReceiver::~SessionReceiver() {
  if (lock_) locks_.erase(*lock_);
}

Handled SessionReceiver::start(std::optional<std::string_view> id) {
  if (entity().settings.requires_session == false) {
    return refuse(condition::not_allowed, "{} has no sessions", in_quotes(entity().path()));
  }
  if (id && (id->empty() || id->size() > name_size_max)) {
    return refuse(condition::argument_error, "a session id has 1 to {} bytes", name_size_max);
  }
  const Answer<void> outcome = id ? lock(std::string(*id)) : seek();
  if (id && !outcome && outcome.error() == Error::ConsumerConflict) {
    return refuse(condition::session_is_locked, "session {} is locked by another receiver",
                  in_quotes(*id));
  }
  return to_handled(outcome, address_);
}

WallTime SessionReceiver::renew() {
  deadline_ = host().instant() + entity().settings.lock_duration;
  locked_until_ = host().wall_time() + entity().settings.lock_duration;
  set_alarm();
  return locked_until_;
}

Handled SessionReceiver::on_wake() {
  KOINE_TRY(Receiver::on_wake());
  if (const std::optional<std::string> id = std::exchange(found_, std::nullopt)) {
    // Another may have locked it first.
    if (!lock(*id)) KOINE_TRY(to_handled(seek(), address_));
  }
  if (host().instant() < deadline_) return lock_ ? on_room() : Handled();
  return lock_ ? refuse(condition::session_lock_lost, "the session's lock has expired")
               : refuse(condition::timeout, "no session became free in time");
}

Answer<void> SessionReceiver::seek() {
  set_alarm();
  return subscribe(entity().queue, {.take = {.group = entity().group}, .key_use = KeyUse::Seeks});
}

Answer<void> SessionReceiver::lock(const std::string& id) {
  ConsumerSpec spec{.take = entity().locked_take(), .key_use = KeyUse::Locks, .key = id};
  spec.take.lease_duration.reset();
  // One whose queue has just been deleted is still listed.
  if (locks_.contains({entity().path(), id})) return Error::ConsumerConflict;
  KOINE_TRY(subscribe(entity().queue, spec));
  lock_ = locks_.emplace(std::pair(entity().path(), id), this).first;
  const std::string filter = encode_map([&](Writer& it) {
    it.put(Symbol{session_filter});
    it.splice(filter_descriptors_, 0);
    is_utf8(id) ? it.put(id) : it.put(Bytes{id});
  });
  const std::string properties = encode_map([ticks = ticks_of(renew())](Writer& it) {
    it.entry(Symbol{"com.microsoft:locked-until-utc"}, ticks);
  });
  answer({.source = {encode(Source{.address = address_, .filter = {filter}})},
          .properties = {properties}});
  return {};
}

bool SessionReceiver::deliver(const Delivery& delivery) {
  if (lock_) return Receiver::deliver(delivery);
  found_ = delivery.ordering_key;
  wake();
  return false;
}

std::optional<Item> session_filter_of(const Source& source) {
  Elements entries(Item::of(source.filter));
  for (Item key, value; entries.next(key, value);) {
    if (key.as_text() == session_filter) return value;
  }
  return std::nullopt;
}

}  // namespace koine::amqp10::service_bus
