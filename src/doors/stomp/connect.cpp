#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "base/version.h"
#include "doors/stomp/session.h"
#include "wire/stomp/writer.h"

namespace koine::stomp {
namespace {

constexpr Millis heart_beat_interval_min(500);

/// The agreed intervals. 0 is never.
struct HeartBeats {
  Millis from_client{};
  Millis to_client{};
};

std::optional<Millis> agree_interval(std::string_view wish) {
  const auto count = parse_integer<std::uint32_t>(trimmed(wish));
  if (!count) return std::nullopt;
  return *count == 0 ? Millis(0) : std::max(Millis(*count), heart_beat_interval_min);
}

Result<HeartBeats, Refusal> agree_heart_beats(const Frame& frame) {
  const std::string_view wishes = frame.find("heart-beat").value_or("0,0");
  if (const std::size_t comma = wishes.find(','); comma != std::string_view::npos) {
    const auto from_client = agree_interval(wishes.substr(0, comma));
    const auto to_client = agree_interval(wishes.substr(comma + 1));
    if (from_client && to_client) return HeartBeats{*from_client, *to_client};
  }
  return bad_header("heart-beat", wishes, "two numbers of milliseconds with a comma between");
}

/// Most clients put the server's DNS name here, so only a name like a path must exist.
std::string_view choose_host(const Gate& gate, const Principal& principal, const Frame& frame) {
  const std::string_view name = frame.find("host").value_or("");
  return gate.has_host(name) || name.starts_with('/') ? name
                                                      : std::string_view(principal.default_host());
}

Refusal to_refusal(Denial denial, std::string_view host, std::string_view user) {
  switch (denial) {
    case Denial::NoSuchHost: return {"no virtual host " + in_quotes(host)};
    case Denial::HostForbidden:
      return {fmt::format("access to virtual host {} refused for user {}", in_quotes(host),
                          in_quotes(user))};
    case Denial::TooManyConnections: return {"the broker's connection limit is reached"};
  }
  KOINE_UNREACHABLE();
}

void send_connected(Link& link, const Outlet& outlet, HeartBeats beats) {
  // CONNECTED has no escapes in any version.
  FrameWriter frame(link.out(), Version::V10, "CONNECTED");
  frame.add("version", to_string(outlet.version()));
  frame.add("session", outlet.session_id());
  frame.add("server", fmt::format("Koine/{}", version()));
  frame.add("heart-beat", fmt::format("{},{}", beats.to_client.count(), beats.from_client.count()));
  frame.finish();
}

}  // namespace

Result<std::unique_ptr<Session>, Refusal> connect(Gate& gate, Link& link, Login& login,
                                                  Frame frame) {
  const auto agreed = best_version(frame.find("accept-version").value_or("1.0"));
  if (!agreed) return Refusal{fmt::format("supported versions are {}", supported_versions)};
  frame.may_be_padded = agreed == Version::V10;
  const auto beats = agree_heart_beats(frame);
  KOINE_TRY(beats);

  const std::string_view user = frame.find("login").value_or("");
  const auto principal = gate.log_in(login, user, frame.find("passcode").value_or(""));
  if (!principal && principal.error() == LoginDenial::Pending) return Refusal{.is_stall = true};
  if (!principal) return Refusal{"access refused for user " + in_quotes(user)};
  const std::string_view host = choose_host(gate, *principal, frame);
  auto handle = gate.open(*principal, host, link);
  if (!handle) return to_refusal(handle.error(), host, user);
  (*handle)->set_client_name(frame.find("client-id").value_or(""));

  auto session = std::make_unique<Session>(link, std::move(*handle), *agreed);
  session->client_id = frame.find("client-id").value_or("");
  send_connected(link, session->outlet, *beats);
  // Both leave a margin for the network and for late timers.
  link.establish({.send_interval = beats->to_client / 2,
                  .beat = heart_beat,
                  .silence_max = beats->from_client * 2});
  return session;
}

}  // namespace koine::stomp
