#include "doors/redis/session.h"

namespace koine::redis {
namespace {

constexpr std::size_t kept_capacity_max = 128 * kibibyte;

Refusal to_refusal(Denial denial) {
  switch (denial) {
    case Denial::NoSuchHost:
    case Denial::HostForbidden:
      return Refusal("NOPERM this user has no access to its default virtual host");
    case Denial::TooManyConnections: return Refusal("ERR max number of clients reached");
  }
  KOINE_UNREACHABLE();
}

}  // namespace

Session::Session(Gate& its_gate, Link& its_link, Commons& its_commons)
    : gate(its_gate), link(its_link), commons(its_commons), id(++commons.last_session_id) {}

Session::~Session() { leave(); }

Outcome Session::enter(const Principal& principal) {
  Hub& its_hub = commons.hubs[principal.default_host()];
  // Output that is held waits for a position in the first host's journal.
  if (hub != nullptr && hub != &its_hub) {
    return Refusal("ERR a connection cannot move to another virtual host");
  }
  if (handle && handle->user() == principal.name()) return {};
  auto opened = gate.open(principal, principal.default_host(), link);
  if (!opened) return to_refusal(opened.error());
  leave();
  handle = std::move(*opened);
  lists.emplace(*handle, Format::Redis);
  keys.emplace(*handle);
  if (hub == nullptr) entered_at = last_heard_at = handle->wall_time();
  hub = &its_hub;
  hub->sessions[id] = this;
  link.establish({});
  return {};
}

void Session::leave() {
  if (!handle) return;
  blocker.reset();
  watched.clear();
  hub->channels.unsubscribe_all(*this);
  hub->sessions.erase(id);
  // What has gathered is not handed over yet, and this is the last chance to hold it.
  if (std::exchange(replies_show_data, false) || !pushes.empty()) lists->hold();
  keys.reset();
  lists.reset();
  handle.reset();
}

void Session::flush() {
  take_pushes();
  if (replies.empty()) return;
  if (std::exchange(replies_show_data, false) && lists) lists->hold();
  if (Buffer& out = link.out(); out.empty()) {
    out.swap(replies);
  } else {
    out.append(replies.view());
  }
  replies.reset(kept_capacity_max);
}

void Session::take_pushes() {
  if (pushes.empty()) return;
  replies.append(pushes.view());
  pushes.reset(kept_capacity_max);
  // A message often announces what its publisher has just stored.
  replies_show_data = true;
}

void Session::close() {
  is_closing = true;
  blocker.reset();
  link.close();
}

}  // namespace koine::redis
