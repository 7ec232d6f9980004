#include "base/utf8.h"
#include "doors/amqp10/engine/client.h"
#include "doors/amqp10/service_bus/operations.h"

namespace koine::amqp10::service_bus {
namespace {

constexpr std::size_t session_state_size_max = 256 * kibibyte;
constexpr std::uint64_t listed_sessions_max = 100'000;
constexpr std::string_view state_prefix = "state/";

struct HeldSession {
  SessionReceiver* receiver = nullptr;
  /// For `Entity::note`.
  std::string state;
};

Result<HeldSession, Refusal> held_session(const Request& request) {
  const auto id = request.body.find("session-id").as_text();
  if (!id) return missing("session-id");
  const auto found = request.locks.find({request.entity.path(), std::string(*id)});
  if (found != request.locks.end())
    return HeldSession{found->second, std::string(state_prefix).append(*id)};
  return refuse(condition::session_lock_lost, "this connection does not hold session {}",
                in_quotes(*id));
}

}  // namespace

Handled check_session(const Request& request) {
  if (request.entity.settings.requires_session == true ||
      !request.body.find("session-id").as_text().value_or("").empty()) {
    KOINE_TRY(held_session(request));
  }
  return {};
}

Served renew_session_lock(Request& request) {
  const auto session = held_session(request);
  KOINE_TRY(session);
  return reply_holding("expiration", session->receiver->renew());
}

Served get_session_state(Request& request) {
  const auto session = held_session(request);
  KOINE_TRY(session);
  const std::optional<ByteView> state = request.entity.note(request.host, session->state);
  return reply_holding("session-state", state ? std::optional(Bytes{*state}) : std::nullopt);
}

Served set_session_state(Request& request) {
  const auto session = held_session(request);
  KOINE_TRY(session);
  const Item state = request.body.find("session-state");
  if (!state.is_null() && !state.is_binary() && !state.is_string()) return missing("session-state");
  if (state.data.size() > session_state_size_max) {
    return refuse(condition::too_large, "a session's state may have {} bytes",
                  session_state_size_max);
  }
  const Entity& entity = request.entity;
  KOINE_TRY(to_handled(entity.group_in(request.host)
                           .set_note(entity.note_name(session->state),
                                     state.is_null() ? std::nullopt : std::optional(state.data)),
                       entity.queue));
  return reply_with(status::ok);
}

// Those that have a message or a state, in the order of their ids.
Served list_sessions(Request& request) {
  const std::uint64_t skip = request.body.find("skip").as_unsigned().value_or(0);
  const std::uint64_t top = request.body.find("top").as_unsigned().value_or(listed_sessions_max);
  const std::uint64_t kept =
      std::min(std::min(skip, listed_sessions_max) + std::min(top, listed_sessions_max),
               listed_sessions_max);
  auto& ids = request.headway.session_ids;
  const auto add = [&ids, kept](std::string_view id) {
    if (!id.empty() && !ids.contains(id) && is_utf8(id)) ids.emplace(id);
    if (ids.size() > kept) ids.erase(std::prev(ids.end()));
    return true;
  };
  if (!request.headway.cursor) request.headway.cursor = Place{};
  KOINE_TRY(scan(
      request, [&add](const Sighting& it) { return it.due || add(it.delivery.ordering_key); },
      [] { return false; }));
  const auto& notes = *request.host.peek_queue(request.entity.queue)->notes;
  const std::string prefix = request.entity.note_name(state_prefix);
  auto note = notes.lower_bound(prefix);
  for (std::uint64_t count = 0;
       count < kept && note != notes.end() && note->first.starts_with(prefix); ++count) {
    add(std::string_view((note++)->first).substr(prefix.size()));
  }
  const std::vector<std::string_view> page(
      std::next(ids.begin(),
                static_cast<std::ptrdiff_t>(std::min<std::uint64_t>(skip, ids.size()))),
      ids.end());
  return reply_with(page.empty() ? status::no_content : status::ok, encode_map([&](Writer& writer) {
                      writer.entry("skip", static_cast<std::int32_t>(ids.size()));
                      writer.entry("sessions-ids", page);
                    }));
}

}  // namespace koine::amqp10::service_bus
