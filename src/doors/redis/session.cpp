#include "doors/redis/session.h"

namespace koine::redis {
namespace {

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
  flush();
  auto opened = gate.open(principal, principal.default_host(), link);
  if (!opened) return to_refusal(opened.error());
  leave();
  handle = std::move(*opened);
  hub = &its_hub;
  hub->sessions[id] = this;
  link.establish({});
  return {};
}

void Session::leave() {
  if (!handle) return;
  blocker.reset();
  hub->sessions.erase(id);
  handle.reset();
}

void Session::flush() {
  if (replies.empty()) return;
  replies_show_data = false;
  if (Buffer& out = link.out(); out.empty()) {
    out.swap(replies);
  } else {
    out.append(replies.view());
  }
  replies.clear();
  replies.trim(0);
}

}  // namespace koine::redis
