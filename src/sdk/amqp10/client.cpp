#include "sdk/amqp10/client.h"

#include <proton/engine.h>
#include <proton/sasl.h>

#include "sdk/amqp10/conditions.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/parcel.h"

namespace koine::sdk::proton {
namespace {

constexpr std::uint32_t frame_size_max = 64 * kibibyte;
/// A body of the largest size still needs its headers.
constexpr std::size_t arrival_size_max = parcel_size_max + mebibyte;

}  // namespace

Outcome<std::unique_ptr<Client>> Client::connect(const Endpoint& endpoint, const Url& url,
                                                 const Greeting& greeting) {
  if (!url.path.empty())
    return refused("{}:// takes no path; the queue is named apart from the URL", url.scheme);
  Outcome<Stream> stream = Stream::connect(endpoint, url);
  KOINE_TRY(stream);
  auto client = std::make_unique<Client>(std::move(*stream), url.timeout, greeting);
  const auto has_begun = [&] {
    return (pn_session_state(client->session_) & PN_REMOTE_ACTIVE) != 0;
  };
  KOINE_TRY(client->await(has_begun, "answer"));
  return client;
}

Client::Client(Stream stream, Millis timeout, const Greeting& greeting)
    : stream_(std::move(stream)), timeout_(timeout) {
  KOINE_CHECK(pn_connection_driver_init(&driver_, nullptr, nullptr) == 0);
  pn_transport_set_max_frame(driver_.transport, frame_size_max);
  pn_transport_set_idle_timeout(driver_.transport,
                                static_cast<pn_millis_t>(greeting.silence_max.count()));
  pn_sasl_t* const sasl = pn_sasl(driver_.transport);
  pn_sasl_allowed_mechs(sasl, greeting.user ? "PLAIN" : "ANONYMOUS");
  pn_sasl_set_allow_insecure_mechs(sasl, true);
  if (greeting.user) {
    pn_connection_set_user(driver_.connection, greeting.user->c_str());
    pn_connection_set_password(driver_.connection, greeting.password.c_str());
  }
  pn_connection_set_container(driver_.connection, ("koine-" + random_uuid()).c_str());
  pn_connection_set_hostname(driver_.connection, endpoint().host.c_str());
  pn_connection_open(driver_.connection);
  session_ = pn_session(driver_.connection);
  pn_session_open(session_);
}

Client::~Client() {
  pn_connection_close(driver_.connection);
  const auto is_closed = [this] {
    return (pn_connection_state(driver_.connection) & PN_REMOTE_CLOSED) != 0;
  };
  std::ignore = wait_for(is_closed, timeout_);
  pn_connection_driver_destroy(&driver_);
}

Outcome<void> Client::flush() {
  for (bool is_first = true; !failure_; is_first = false) {
    handle_events();
    if (pn_connection_driver_write_buffer(&driver_).size == 0) return {};
    // A broker may stop reading while it cannot write.
    if (!is_first) KOINE_TRY(read(Millis::zero()));
    const pn_bytes_t output = pn_connection_driver_write_buffer(&driver_);
    if (const Outcome<void> written = stream_.write({output.start, output.size}); !written)
      return fail(written.error());
    pn_connection_driver_write_done(&driver_, output.size);
  }
  return *failure_;
}

Outcome<bool> Client::wait_for(const Condition& is_met, Millis wait) {
  const Instant deadline = instant_now() + wait;
  KOINE_TRY(check_alive());
  Outcome<void> outcome = flush();
  // An answer counts even if the connection ended right behind it.
  for (bool is_late = false; !is_met(); is_late = instant_now() >= deadline) {
    KOINE_TRY(outcome);
    if (is_late) return false;
    outcome = exchange(time_until(std::min(deadline, next_tick_)));
  }
  return true;
}

Outcome<void> Client::await(const Condition& is_met, std::string_view what) {
  const Outcome<bool> has_come = wait_for(is_met, timeout_);
  KOINE_TRY(has_come);
  if (!*has_come) return fail(lost("{} did not {} in time", endpoint().text(), what));
  return {};
}

Outcome<void> Client::poll() {
  KOINE_TRY(check_alive());
  return exchange(Millis::zero());
}

Outcome<void> Client::check_alive() const {
  // Even after a refusal: only `Lost` has the caller make a new connection.
  return failure_ ? lost("{}", failure_->message) : Outcome<void>();
}

Outcome<void> Client::exchange(Millis wait) {
  KOINE_TRY(read(wait));
  // Only after a read, or a pause of our own would pass for the broker's silence.
  const auto now = std::chrono::floor<Millis>(instant_now().time_since_epoch());
  const std::int64_t due = pn_transport_tick(driver_.transport, now.count());
  next_tick_ = due == 0 ? never : Instant(Millis(due));
  note_ending();
  return flush();
}

Outcome<void> Client::read(Millis wait) {
  if (const Outcome<bool> has_come = stream_.read(input_, wait); !has_come)
    return fail(has_come.error());
  while (!input_.empty()) {
    const ssize_t taken = pn_transport_push(driver_.transport, input_.data(), input_.size());
    input_.consume(taken > 0 ? taken : input_.size());
  }
  handle_events();
  note_ending();
  return failure_ ? *failure_ : Outcome<void>();
}

void Client::handle_events() {
  while (pn_event_t* const event = pn_connection_driver_next_event(&driver_)) {
    const pn_event_type_t type = pn_event_type(event);
    if (type == PN_LINK_REMOTE_CLOSE || type == PN_LINK_REMOTE_DETACH)
      pn_link_close(pn_event_link(event));
    if (type == PN_DELIVERY && pn_link_is_receiver(pn_event_link(event)) &&
        pn_delivery_pending(pn_event_delivery(event)) > arrival_size_max) {
      fail(refused("{} holds a message of more than {} bytes, which is the most that the SDK takes",
                   endpoint().text(), parcel_size_max));
    }
  }
}

void Client::note_ending() {
  pn_condition_t* const own = pn_transport_condition(driver_.transport);
  const pn_state_t state = pn_connection_state(driver_.connection);
  const pn_sasl_outcome_t login = pn_sasl_outcome(pn_sasl(driver_.transport));
  const auto broker = [this](std::string_view did) {
    return fmt::format("{} {}", endpoint().text(), did);
  };
  if (login == PN_SASL_TEMP) {
    fail(lost("{}", broker("cannot check a login now")));
  } else if (login != PN_SASL_NONE && login != PN_SASL_OK) {
    const char* const user = pn_connection_get_user(driver_.connection);
    fail(refused("{}", broker(user != nullptr ? "refused the user or the password"
                                              : "needs a user and a password")));
  } else if ((state & PN_REMOTE_CLOSED) != 0) {
    fail(connection_fault(pn_connection_remote_condition(driver_.connection),
                          broker("closed the connection")));
  } else if ((pn_session_state(session_) & PN_REMOTE_CLOSED) != 0) {
    fail(connection_fault(pn_session_remote_condition(session_), broker("ended the session")));
  } else if (pn_condition_is_set(own) && (state & PN_REMOTE_UNINIT) != 0) {
    fail(refused("{}: {}", broker("does not open an AMQP 1.0 connection"), describe(own)));
  } else if (pn_condition_is_set(own)) {
    fail(lost("the connection to {} was lost: {}", endpoint().text(), describe(own)));
  }
}

Fault Client::fail(Fault fault) {
  if (!failure_) failure_ = std::move(fault);
  return *failure_;
}

}  // namespace koine::sdk::proton
