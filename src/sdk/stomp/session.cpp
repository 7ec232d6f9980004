#include "sdk/stomp/session.h"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/replace.hpp>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/parcel.h"

namespace koine::sdk {
namespace {

constexpr std::uint16_t stomp_port = 61613;
/// What `tend` takes in ahead of the reader. The rest waits in the socket.
constexpr std::size_t read_ahead_max = 64 * mebibyte;
constexpr std::size_t buffer_kept = mebibyte;
constexpr std::size_t error_text_max = 500;

StompServer recognise(std::string_view name) {
  if (name.starts_with("Koine")) return StompServer::Koine;
  if (name.starts_with("RabbitMQ")) return StompServer::RabbitMq;
  return boost::icontains(name, "Artemis") ? StompServer::Artemis : StompServer::Other;
}

/// STOMP has no error codes, so these are the words of Koine, RabbitMQ and Artemis.
bool is_passing_trouble(std::string_view text) {
  static constexpr std::array signs{
      "shutting down",         "shutdown",    "connection_forced", "connection limit",
      "connection died",       "is stopping", "not started",       "Did not receive data",
      "disconnected by server"};
  return std::ranges::any_of(signs, [&](const char* sign) { return boost::icontains(text, sign); });
}

}  // namespace

Outcome<std::unique_ptr<StompSession>> StompSession::open(const Url& url, Millis heartbeat) {
  Outcome<Stream> stream = Stream::connect(url.first_endpoint(stomp_port), url);
  KOINE_TRY(stream);
  auto session = std::make_unique<StompSession>(std::move(*stream), url);
  KOINE_TRY(session->log_in(heartbeat));
  return session;
}

StompSession::StompSession(Stream stream, const Url& url) : stream_(std::move(stream)), url_(url) {
  parser_.configure(stomp::Version::V12, parcel_size_max);
}

Outcome<void> StompSession::log_in(Millis heartbeat) {
  // CONNECT has no escapes in any version.
  stomp::FrameWriter connect(output_, stomp::Version::V10, "CONNECT");
  connect.add("accept-version", "1.2");
  connect.add("heart-beat", fmt::format("{0},{0}", heartbeat.count()));
  if (!connect.add("host", url_.path.empty() ? "/" : url_.path) ||
      (url_.user && !connect.add("login", *url_.user)) ||
      (url_.password && !connect.add("passcode", *url_.password))) {
    return refused("STOMP cannot carry a line break or a NUL in a login or a virtual host");
  }
  connect.finish();
  KOINE_TRY(flush());
  const Outcome<stomp::Frame> answer = next_answer();
  KOINE_TRY(answer);
  if (answer->command != stomp::Command::Connected || answer->find("version") != "1.2")
    return refused("{} does not speak STOMP 1.2", stream_.endpoint().text());
  is_logged_in_ = true;
  server_ = recognise(answer->find("server").value_or(""));
  if (heartbeat > Millis::zero())
    agree_heartbeats(heartbeat, answer->find("heart-beat").value_or(""));
  return {};
}

void StompSession::agree_heartbeats(Millis wish, std::string_view offer) {
  const auto agreed = [wish](std::string_view text) {
    const Millis theirs(parse_integer<std::uint32_t>(stomp::trimmed(text)).value_or(0));
    return theirs == Millis::zero() ? theirs : std::max(theirs, wish);
  };
  const std::size_t comma = offer.find(',');
  if (comma == std::string_view::npos) return;
  // Both leave a margin for the network and for late timers.
  silence_max_ = agreed(offer.substr(0, comma)) * 3;
  beat_period_ = agreed(offer.substr(comma + 1)) / 2;
}

stomp::FrameWriter StompSession::frame(std::string_view command) {
  return {output_, stomp::Version::V12, command};
}

stomp::FrameWriter StompSession::request(std::string_view command) {
  stomp::FrameWriter writer = frame(command);
  writer.add("receipt", std::to_string(++request_count_));
  ++awaited_count_;
  return writer;
}

Outcome<void> StompSession::flush() {
  if (output_.empty()) return {};
  const Outcome<void> written = stream_.write(output_.view());
  output_.reset(buffer_kept);
  last_sent_ = instant_now();
  return written ? written : fail(written.error());
}

Outcome<std::optional<stomp::Frame>> StompSession::next_message(Millis wait) {
  KOINE_TRY(flush());
  while (awaited_count_ > 0) {
    const Outcome<stomp::Frame> answer = next_answer();
    KOINE_TRY(answer);
    if (answer->command == stomp::Command::Message) return *answer;
  }
  const Instant deadline = instant_now() + wait;
  for (;;) {
    Outcome<std::optional<stomp::Frame>> next = next_frame(deadline);
    if (!next || !*next || (*next)->command == stomp::Command::Message) return next;
  }
}

Outcome<void> StompSession::confirm() {
  KOINE_TRY(flush());
  while (awaited_count_ > 0) KOINE_TRY(next_answer());
  return {};
}

Outcome<void> StompSession::tend() {
  while (input_.size() < read_ahead_max) {
    const Outcome<bool> has_come = listen({});
    KOINE_TRY(has_come);
    if (!*has_come) break;
  }
  return beat_if_due();
}

Outcome<void> StompSession::disconnect() {
  request("DISCONNECT").finish();
  return confirm();
}

Outcome<std::optional<stomp::Frame>> StompSession::next_frame(Instant deadline) {
  if (lent_size_ > 0) {
    input_.consume(std::exchange(lent_size_, 0));
    input_.trim(buffer_kept);
    parser_.next_frame();
  }
  for (bool is_late = false;; is_late = instant_now() >= deadline) {
    KOINE_TRY(beat_if_due());
    input_.consume(stomp::gap_size(input_.view()));
    const stomp::Parser::Outcome parsed = parser_.parse(input_.view());
    if (const auto* malformed = std::get_if<stomp::Malformed>(&parsed)) {
      const std::string peer = stream_.endpoint().text();
      if (malformed->flaw == stomp::Flaw::BodyTooLarge)
        return fail(refused("{} sent a message of over {} bytes", peer, parcel_size_max));
      return fail(refused("{} sent what is not STOMP 1.2, or headers that are too large", peer));
    }
    if (const auto* whole = std::get_if<stomp::Frame>(&parsed)) {
      lent_size_ = whole->size;
      if (whole->command == stomp::Command::Error) return fail(to_fault(*whole));
      if (whole->command == stomp::Command::Receipt && awaited_count_ > 0) --awaited_count_;
      return *whole;
    }
    if (is_late) return std::nullopt;
    const Instant wake =
        beat_period_ > Millis::zero() ? std::min(deadline, last_sent_ + beat_period_) : deadline;
    KOINE_TRY(listen(time_until(wake)));
  }
}

Outcome<stomp::Frame> StompSession::next_answer() {
  const Outcome<std::optional<stomp::Frame>> next = next_frame(instant_now() + url_.timeout);
  KOINE_TRY(next);
  if (!*next) return fail(lost("{} did not answer in time", stream_.endpoint().text()));
  return **next;
}

Outcome<bool> StompSession::listen(Millis wait) {
  const Outcome<bool> has_come = stream_.read(input_, wait);
  if (!has_come) return fail(has_come.error());
  if (*has_come) last_heard_ = instant_now();
  if (silence_max_ > Millis::zero() && instant_now() - last_heard_ > silence_max_)
    return fail(lost("{} has stopped sending heartbeats", stream_.endpoint().text()));
  return *has_come;
}

Outcome<void> StompSession::beat_if_due() {
  if (beat_period_ == Millis::zero() || instant_now() - last_sent_ < beat_period_) return {};
  output_.append(stomp::heart_beat);
  return flush();
}

Fault StompSession::to_fault(const stomp::Frame& error) const {
  std::string text(error.find("message").value_or(""));
  // RabbitMQ puts the reason in the body.
  const std::string_view detail = error.body.substr(0, error.body.find('\n'));
  if (text.find(detail) == std::string::npos) text.append(text.empty() ? "" : ": ").append(detail);
  // One that answers nothing that we asked is about the connection.
  const bool is_answer = !is_logged_in_ || awaited_count_ > 0;
  const bool is_refusal = is_answer && !is_passing_trouble(text);
  // A server may quote the frame that it refuses.
  if (!is_logged_in_ && url_.password) boost::replace_all(text, *url_.password, "***");
  return {is_refusal ? Fault::Kind::Refused : Fault::Kind::Lost,
          fmt::format("{} says: {}", stream_.endpoint().text(),
                      printable(shortened(text, error_text_max)))};
}

Fault StompSession::fail(Fault fault) {
  is_broken_ = true;
  return fault;
}

}  // namespace koine::sdk
