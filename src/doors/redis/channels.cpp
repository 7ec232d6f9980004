#include "doors/redis/channels.h"

#include "base/log/log.h"
#include "doors/redis/glob.h"
#include "doors/redis/session.h"

namespace koine::redis {
namespace {

bool deliver(Session& session, std::optional<ByteView> pattern, ByteView channel,
             ByteView message) {
  if (session.is_closing || !session.keys->allows(Right::Read, channel)) return false;
  if (session.link.unsent_size() + session.pushes.size() > Channels::unread_size_max) {
    log::warning("closing {}: it does not read what it subscribed to", session.link.peer());
    session.close();
    return false;
  }
  resp::Reply push(session.pushes, session.protocol);
  push.push(pattern ? 4 : 3);
  push.bulk(pattern ? "pmessage" : "message");
  if (pattern) push.bulk(*pattern);
  push.bulk(channel);
  push.bulk(message);
  session.link.wake();
  return true;
}

}  // namespace

void Channels::subscribe(Session& session, Kind kind, ByteView name) {
  session.subscriptions.by_kind.at(kind).emplace(name);
  audiences_.at(kind)[std::string(name)].insert(&session);
}

void Channels::unsubscribe(Session& session, Kind kind, ByteView name) {
  auto& names = session.subscriptions.by_kind.at(kind);
  const auto found = names.find(name);
  if (found == names.end()) return;
  const auto audience = audiences_.at(kind).find(name);
  audience->second.erase(&session);
  if (audience->second.empty()) audiences_.at(kind).erase(audience);
  names.erase(found);
}

void Channels::unsubscribe_all(Session& session) {
  for (const Kind kind : {Channel, Pattern}) {
    const auto& names = session.subscriptions.by_kind.at(kind);
    while (!names.empty()) unsubscribe(session, kind, *names.begin());
  }
}

Parsed<std::size_t> Channels::publish(ByteView channel, ByteView message, Millis time_max) {
  Globber globber(time_max);
  std::vector<const Audiences::value_type*> matched;
  for (const auto& audience : audiences_[Pattern]) {
    if (globber.matches(audience.first, channel)) matched.push_back(&audience);
  }
  KOINE_TRY(globber.check());
  std::size_t count = 0;
  if (const auto exact = audiences_[Channel].find(channel); exact != audiences_[Channel].end()) {
    for (Session* session : exact->second) {
      if (deliver(*session, std::nullopt, channel, message)) ++count;
    }
  }
  for (const auto* audience : matched) {
    for (Session* session : audience->second) {
      if (deliver(*session, audience->first, channel, message)) ++count;
    }
  }
  return count;
}

}  // namespace koine::redis
