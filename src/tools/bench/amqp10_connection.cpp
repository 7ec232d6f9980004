#include "tools/bench/amqp10_connection.h"

#include <fmt/core.h>

#include <random>

#include "base/percent.h"
#include "base/text.h"
#include "wire/amqp10/reader.h"

namespace koine::bench {
namespace {

constexpr std::uint32_t amqp10_frame_size_max = 256 * kibibyte;

template <typename Ending>
std::optional<Failure> ending_in(const amqp10::Frame& frame, std::string_view what) {
  const auto ending = amqp10::read_as<Ending>(frame.performative);
  if (!ending) return std::nullopt;
  const amqp10::Fault fault = ending->error.value_or(amqp10::Fault{});
  return Failure{fmt::format("broker error: it ended the {}: {} {}", what,
                             printable(fault.condition.text),
                             printable(fault.description.value_or("")))};
}

Result<void> check_still_open(const amqp10::Frame& frame) {
  if (frame.performative.descriptor() < amqp10::Descriptor::Detach) return {};
  if (const auto failure = ending_in<amqp10::Detach>(frame, "link")) return *failure;
  if (const auto failure = ending_in<amqp10::End>(frame, "session")) return *failure;
  if (const auto failure = ending_in<amqp10::Close>(frame, "connection")) return *failure;
  return {};
}

/// Nothing if it needs more.
Result<std::optional<amqp10::Frame>> first_frame_of(ByteView input) {
  const auto parsed = amqp10::parse_frame(input, amqp10_frame_size_max);
  if (const auto* frame = std::get_if<amqp10::Frame>(&parsed)) return *frame;
  if (std::holds_alternative<amqp10::NeedMore>(parsed)) return std::nullopt;
  return Failure{"protocol error: the peer sent bytes that are not an AMQP 1.0 frame"};
}

}  // namespace

template <amqp10::Composite T>
Result<T> Amqp10Connection::await() {
  while (true) {
    const auto frame = first_frame_of(input_.view());
    KOINE_TRY(frame);
    if (!*frame) {
      KOINE_TRY(await_input(answer_due()));
      continue;
    }
    input_.consume((*frame)->size);
    if (const auto wanted = amqp10::read_as<T>((*frame)->performative)) return *wanted;
    KOINE_TRY(check_still_open(**frame));
  }
}

Result<Amqp10Connection> Amqp10Connection::open(const Url& url, const Options& options,
                                                std::string_view queue, bool receives) {
  using namespace amqp10;
  Result<client::Socket> socket = client::Socket::connect({url.host, url.port}, options.timeout());
  KOINE_TRY(socket);
  Amqp10Connection connection(std::move(*socket), options.timeout());
  KOINE_TRY(connection.log_in(url));
  connection.send(Begin{.incoming_window = window, .outgoing_window = window});
  const Result<Begin> begun = connection.await<Begin>();
  KOINE_TRY(begun);
  connection.begun_ = {.next_outgoing_id = begun->next_outgoing_id,
                       .incoming_window = begun->incoming_window};
  const std::string address = "/queues/" + percent_encoded(queue);
  const bool is_settled = receives ? options.auto_ack : options.confirms == 0;
  const std::string source = encode(receives ? Source{.address = address} : Source{});
  const std::string target = encode(receives ? Target{} : Target{.address = address});
  connection.send(
      Attach{.name = "bench",
             .is_receiver = receives,
             .snd_settle_mode = is_settled ? sender_settles::always : sender_settles::never,
             .source = {source},
             .target = {target},
             .initial_delivery_count = 0});
  const Result<Attach> attached = connection.await<Attach>();
  KOINE_TRY(attached);
  connection.initial_delivery_count_ = attached->initial_delivery_count.value_or(0);
  return connection;
}

Result<void> Amqp10Connection::log_in(const Url& url) {
  using namespace amqp10;
  KOINE_TRY(await_header(sasl_header));
  KOINE_TRY(await<SaslMechanisms>());
  send(SaslInit{{"PLAIN"}, Bytes{'\0' + url.user + '\0' + url.password}});
  const Result<SaslOutcome> outcome = await<SaslOutcome>();
  KOINE_TRY(outcome);
  if (outcome->code != 0) return Failure{"broker error: it refused the user or the password"};
  KOINE_TRY(await_header(amqp_header));
  send(Open{.container_id = fmt::format("koine-bench-{:08x}", std::random_device()()),
            .hostname = "vhost:" + url.virtual_host,
            .max_frame_size = amqp10_frame_size_max});
  KOINE_TRY(await<Open>());
  return {};
}

Result<void> Amqp10Connection::close() {
  // The end of the session comes after all that was sent on it.
  send(amqp10::End{});
  KOINE_TRY(await<amqp10::End>());
  send(amqp10::Close{});
  KOINE_TRY(await<amqp10::Close>());
  return {};
}

Result<void> Amqp10Connection::read(const OnFrame& on_frame) {
  KOINE_TRY(receive());
  return take_frames(on_frame);
}

Result<void> Amqp10Connection::take_frames(const OnFrame& on_frame) {
  while (true) {
    const auto frame = first_frame_of(input_.view());
    KOINE_TRY(frame);
    if (!*frame) return {};
    KOINE_TRY(check_still_open(**frame));
    KOINE_TRY(on_frame(**frame));
    input_.consume((*frame)->size);
  }
}

Result<void> Amqp10Connection::await_header(ByteView header) {
  output_.append(header);
  while (input_.size() < header.size()) KOINE_TRY(await_input(answer_due()));
  if (!input_.view().starts_with(header))
    return Failure{"protocol error: the peer does not speak AMQP 1.0"};
  input_.consume(header.size());
  return {};
}

}  // namespace koine::bench
