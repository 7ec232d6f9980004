#include "tools/shell/connection.h"

#include <fmt/core.h>

#include "base/ambient.h"
#include "wire/bmq/control_codec.h"

namespace koine::shell {
namespace {

constexpr Duration heartbeat_interval = std::chrono::seconds(3);
constexpr int heartbeats_missed_max = 10;
constexpr std::size_t read_size_max = 256 * kibibyte;

Outcome outcome_of(const bmq::Status& status) {
  return {static_cast<Code>(status.category), status.message};
}

Outcome unreadable(std::string_view what) {
  return {Code::Unknown, fmt::format("the broker's answer cannot be read ({}); is this the port of "
                                     "its BlazingMQ listener?",
                                     what)};
}

}  // namespace

Connection::Connection(client::Dialer dialer, const bmq::ClientIdentity& identity, Duration timeout,
                       Hooks hooks)
    : dialer_(std::move(dialer)), timeout_(timeout), hooks_(std::move(hooks)) {
  bmq::write_negotiation(output_, bmq::Encoding::Ber, identity);
}

pollfd Connection::interest() const {
  if (!socket_) return {.fd = dialer_.descriptor(), .events = POLLOUT};
  return {.fd = socket_->descriptor(),
          .events = static_cast<short>(output_.empty() ? POLLIN : POLLIN | POLLOUT)};
}

Instant Connection::deadline() const {
  if (!socket_) return dialer_.deadline();
  return std::min(next_check_, requests_.empty() ? never : requests_.begin()->second.deadline);
}

Outcome Connection::advance() {
  if (!socket_) {
    Result<std::optional<client::Socket>> dialled = dialer_.advance();
    if (!dialled) return {Code::NotConnected, dialled.error().message};
    if (!*dialled) return {};
    socket_ = std::move(*dialled);
    next_check_ = instant_now() + connect_timeout;
  }
  const Outcome exchanged = exchange();
  return exchanged ? check_deadlines(instant_now()) : exchanged;
}

void Connection::abandon(const Outcome& why) {
  for (const auto& [id, request] : std::exchange(requests_, {})) request.answer(why, {});
  for (const Done& done : std::exchange(pings_, {})) done(why);
}

void Connection::ping(Done done) {
  output_.append(bmq::heartbeat_request);
  pings_.push_back(std::move(done));
}

void Connection::request(bmq::Control::Body body, Answer answer) {
  bmq::write_control(output_, bmq::Encoding::Ber, {++last_request_id_, std::move(body)});
  requests_[last_request_id_] = {instant_now() + timeout_, std::move(answer)};
}

Outcome Connection::exchange() {
  const std::size_t size_before = input_.size();
  if (const Result<void> read = socket_->receive(input_, read_size_max); !read) {
    const std::string_view hint =
        negotiated_ ? "" : "; is this the port of its BlazingMQ listener?";
    return {Code::NotConnected, fmt::format("{}{}", read.error().message, hint)};
  }
  if (input_.size() > size_before) silent_intervals_ = 0;
  while (true) {
    const auto parsed = bmq::parse_event(input_.view());
    if (const auto* bad = std::get_if<bmq::Malformed>(&parsed)) return unreadable(bad->reason);
    const auto* const event = std::get_if<bmq::Event>(&parsed);
    if (event == nullptr) break;
    if (Outcome handled = handle(*event); !handled) return handled;
    input_.consume(event->size);
  }
  const Result<void> sent = socket_->send(output_);
  return sent ? Outcome{} : Outcome{Code::NotConnected, sent.error().message};
}

Outcome Connection::handle(const bmq::Event& event) {
  if (event.type == bmq::EventType::HeartbeatRequest) {
    output_.append(bmq::heartbeat_response);
  } else if (!negotiated_) {
    return accept_negotiation(event);
  } else if (event.type == bmq::EventType::HeartbeatResponse && !pings_.empty()) {
    const Done done = std::move(pings_.front());
    pings_.pop_front();
    done({});
  } else if (event.type == bmq::EventType::Push || event.type == bmq::EventType::Ack) {
    if (!hooks_.on_data(event)) return unreadable("a malformed PUSH or ACK");
  } else if (event.type == bmq::EventType::Control) {
    const auto control = bmq::parse_control(event);
    if (!control) return unreadable("a malformed control message");
    const auto request = requests_.extract(control->request_id.value_or(0));
    const auto* const status = std::get_if<bmq::Status>(&control->body);
    if (request) request.mapped().answer(status ? outcome_of(*status) : Outcome{}, control->body);
  }
  return {};
}

Outcome Connection::accept_negotiation(const bmq::Event& event) {
  const auto negotiation = bmq::parse_negotiation(event);
  const auto* response = negotiation ? std::get_if<bmq::BrokerResponse>(&*negotiation) : nullptr;
  if (response == nullptr) return unreadable("not a brokerResponse");
  if (Outcome result = outcome_of(response->result); !result) return result;
  negotiated_ = true;
  next_check_ = instant_now() + heartbeat_interval;
  hooks_.on_negotiated();
  return {};
}

Outcome Connection::check_deadlines(Instant now) {
  // What the broker has done is then unknown, and only a new connection settles it.
  if (!requests_.empty() && now >= requests_.begin()->second.deadline) {
    return {Code::Timeout, "the broker did not answer a request in time"};
  }
  if (now < next_check_) return {};
  if (!negotiated_) return {Code::Timeout, "the broker took the connection but did not answer"};
  if (silent_intervals_ > heartbeats_missed_max) {
    return {Code::Timeout, "the broker answers no heartbeats"};
  }
  if (silent_intervals_++ > 0) ping([](const Outcome&) {});
  next_check_ = now + heartbeat_interval;
  return {};
}

}  // namespace koine::shell
