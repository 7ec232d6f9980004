#include "sdk/pulsar/link.h"

#include <algorithm>

#include "base/text.h"
#include "base/version.h"
#include "sdk/transport/parcel.h"

namespace koine::sdk {
namespace {

/// `tend` puts no more aside. The rest waits in the socket.
constexpr std::size_t put_aside_size_max = 64 * mebibyte;
constexpr std::size_t link_buffer_kept = mebibyte;
constexpr std::size_t refusal_size_max = 500;
/// A broker drops a client that is silent for two of its own periods, which are 30 s by default.
constexpr Millis ping_period = std::chrono::seconds(10);

bool may_pass(pulsar::ServerError error) {
  using enum pulsar::ServerError;
  // A subscription may be busy with our own last connection, whose end the broker has not seen.
  constexpr std::array passing{Unknown,          MetadataStore, Persistence,
                               NotReady,         HeldByQuota,   Checksum,
                               ConsumerNotFound, ConsumerBusy,  TooManyRequests};
  return std::ranges::find(passing, error) != passing.end();
}

}  // namespace

Outcome<std::unique_ptr<PulsarLink>> PulsarLink::open(const PulsarSettings& settings,
                                                      const Endpoint& endpoint,
                                                      std::string_view proxy_to) {
  Outcome<Stream> stream = Stream::connect(endpoint, settings.url);
  KOINE_TRY(stream);
  auto link = std::make_unique<PulsarLink>(std::move(*stream), settings.url.timeout);
  const std::string client = fmt::format("Koine-SDK-{}", version());
  pulsar::Connect connect{client, settings.auth_data, pulsar::protocol_version,
                          settings.auth_method};
  if (!proxy_to.empty()) connect.proxy_to = proxy_to;
  const Outcome<pulsar::Connected> connected = link->ask(connect, pulsar::Connected());
  KOINE_TRY(connected);
  link->is_koine_ = connected->server_version.starts_with("Koine");
  if (connected->message_size_max > 0) link->message_size_max_ = connected->message_size_max;
  return link;
}

void PulsarLink::write(const pulsar::Send& send, const pulsar::Content& content) {
  writer_.write(output_, send, content);
  ++unconfirmed_count_;
}

Outcome<void> PulsarLink::flush() {
  if (output_.empty()) return {};
  const Outcome<void> written = stream_.write(output_.view());
  output_.reset(link_buffer_kept);
  return written ? written : fail(written.error());
}

Outcome<void> PulsarLink::confirm() {
  while (unconfirmed_count_ > 0) KOINE_TRY(await(pulsar::SendReceipt::type));
  return {};
}

Outcome<void> PulsarLink::tend(Millis wait) {
  KOINE_TRY(ping_if_due());
  const Instant deadline = instant_now() + wait;
  while (messages_size_ < put_aside_size_max) {
    KOINE_TRY(flush());
    const auto frame = next_frame(messages_.empty() ? deadline : Instant());
    KOINE_TRY(frame);
    if (*frame) continue;
    if (instant_now() < pong_deadline_) break;
    return fail(lost("{} does not answer pings", stream_.endpoint().text()));
  }
  return flush();
}

std::optional<std::string> PulsarLink::take_message() {
  if (messages_.empty()) return std::nullopt;
  std::string message = std::move(messages_.front());
  messages_.pop_front();
  messages_size_ -= message.size();
  return message;
}

Fault PulsarLink::to_fault(pulsar::ServerError error, std::string_view text) const {
  return {may_pass(error) || tells_of_a_connection_limit(text) ? Fault::Kind::Lost
                                                               : Fault::Kind::Refused,
          fmt::format("{} says: {}", stream_.endpoint().text(),
                      printable(shortened(text, refusal_size_max)))};
}

Fault PulsarLink::malformed() {
  return fail(refused("{} sent what is not Pulsar's protocol, or a frame of over {} bytes",
                      stream_.endpoint().text(), parcel_size_max));
}

Outcome<ByteView> PulsarLink::await(std::uint32_t type) {
  const Instant deadline = instant_now() + timeout_;
  for (;;) {
    KOINE_TRY(flush());
    const Outcome<std::optional<pulsar::Frame>> frame = next_frame(deadline);
    KOINE_TRY(frame);
    if (*frame && (*frame)->type == type) return (*frame)->command;
    if (instant_now() >= deadline)
      return fail(lost("{} did not answer in time", stream_.endpoint().text()));
  }
}

Outcome<std::optional<pulsar::Frame>> PulsarLink::next_frame(Instant deadline) {
  input_.consume(std::exchange(lent_size_, 0));
  input_.trim(link_buffer_kept);
  constexpr std::size_t prefix = sizeof(std::uint32_t);
  for (;;) {
    if (input_.size() >= prefix) {
      const std::size_t size = load_big_endian<std::uint32_t>(input_.data());
      if (size > parcel_size_max) return malformed();
      if (input_.size() >= prefix + size) {
        lent_size_ = prefix + size;
        const ByteView bytes = input_.view().substr(prefix, size);
        const std::optional<pulsar::Frame> frame = pulsar::parse_frame(bytes);
        if (!frame) return malformed();
        KOINE_TRY(handle(*frame, bytes));
        return frame;
      }
    }
    const Outcome<bool> has_come = stream_.read(input_, time_until(deadline));
    if (!has_come) return fail(has_come.error());
    if (!*has_come) return std::nullopt;
    pong_deadline_ = never;
  }
}

template <typename Refusal>
Fault PulsarLink::read_refusal(const pulsar::Frame& frame) {
  Refusal refusal;
  if (!pulsar::decode(frame.command, refusal)) return malformed();
  return to_fault(refusal.error, refusal.message);
}

Outcome<void> PulsarLink::handle(const pulsar::Frame& frame, ByteView bytes) {
  switch (frame.type) {
    case pulsar::Deliver::type: messages_size_ += messages_.emplace_back(bytes).size(); break;
    case pulsar::SendReceipt::type:
      if (unconfirmed_count_ > 0) --unconfirmed_count_;
      break;
    case pulsar::Ping::type: write(pulsar::Pong()); break;
    case pulsar::RequestError::type: return read_refusal<pulsar::RequestError>(frame);
    case pulsar::SendError::type: return fail(read_refusal<pulsar::SendError>(frame));
    // The topic has moved or gone, and only a new lookup tells which.
    case pulsar::CloseProducer::type:
      return fail(lost("{} has closed the producer", stream_.endpoint().text()));
    case pulsar::CloseConsumer::type:
      return fail(lost("{} has closed the consumer", stream_.endpoint().text()));
    default: break;
  }
  return {};
}

Outcome<void> PulsarLink::ping_if_due() {
  if (instant_now() - last_ping_ < ping_period) return {};
  last_ping_ = instant_now();
  pong_deadline_ = std::min(pong_deadline_, last_ping_ + timeout_);
  write(pulsar::Ping());
  return flush();
}

Fault PulsarLink::fail(Fault fault) {
  is_broken_ = true;
  return fault;
}

}  // namespace koine::sdk
