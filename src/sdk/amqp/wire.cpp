#include "sdk/amqp/wire.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "sdk/transport/ambient.h"
#include "wire/amqp09/content.h"
#include "wire/amqp09/field_table.h"

namespace koine::sdk::amqp {
namespace {

/// A token may stand for the password.
constexpr std::size_t login_size_max = 32 * kibibyte;
constexpr std::size_t method_size_max = 2 * login_size_max;
/// More than is agreed, because RabbitMQ sends large headers whole whatever was agreed.
constexpr int incoming_frame_size_max = mebibyte;
constexpr std::size_t output_capacity_kept = 2 * mebibyte;

}  // namespace

Outcome<Wire> Wire::open(const Url& url) {
  KOINE_TRY(url.allow_options({"heartbeat"}));
  const auto heartbeat = url.number("heartbeat", std::numeric_limits<std::uint16_t>::max());
  KOINE_TRY(heartbeat);
  if (url.path.size() > amqp09::short_string_size_max)
    return refused("the name of a virtual host may have no more than 255 bytes");
  if (url.user.value_or("").size() + url.password.value_or("").size() > login_size_max)
    return refused("a login may have no more than {} bytes", login_size_max);
  Outcome<Stream> stream = Stream::connect(url.first_endpoint(url.tls == true ? 5671 : 5672), url);
  KOINE_TRY(stream);
  Wire wire(std::move(*stream), url.user.value_or("guest"));
  KOINE_TRY(wire.shake_hands(url, *heartbeat));
  return wire;
}

Wire::Wire(Stream stream, std::string user)
    : stream_(std::move(stream)),
      user_(std::move(user)),
      decoder_(amqp_new_connection(), amqp_destroy_connection) {
  if (!decoder_) throw std::bad_alloc();
}

Outcome<void> Wire::shake_hands(const Url& url, std::optional<std::int64_t> heartbeat_seconds) {
  const Instant deadline = instant_now() + url.timeout;
  output_.append(amqp09::protocol_header);
  KOINE_TRY(expect(AMQP_CONNECTION_START_METHOD, deadline));
  put_login(url.password.value_or(url.user ? "" : "guest"));

  const Outcome<amqp_method_t> tune = expect(AMQP_CONNECTION_TUNE_METHOD, deadline);
  KOINE_TRY(tune);
  const auto offer = arguments_of<amqp_connection_tune_t>(*tune);
  if (offer.frame_max >= amqp09::frame_size_min)
    frame_size_max_ = std::min<std::size_t>(frame_size_max_, offer.frame_max);
  const auto heartbeat = static_cast<std::uint16_t>(heartbeat_seconds.value_or(offer.heartbeat));
  heartbeat_ = std::chrono::seconds(heartbeat);
  if (amqp_tune_connection(decoder_.get(), 0, incoming_frame_size_max, 0) != AMQP_STATUS_OK)
    throw std::bad_alloc();
  put(0, AMQP_CONNECTION_TUNE_OK_METHOD,
      amqp_connection_tune_ok_t{offer.channel_max, static_cast<std::uint32_t>(frame_size_max_),
                                heartbeat});

  const std::string host = url.path.empty() ? "/" : url.path;
  put(0, AMQP_CONNECTION_OPEN_METHOD, amqp_connection_open_t{bytes_of(host), bytes_of("")});
  KOINE_TRY(expect(AMQP_CONNECTION_OPEN_OK_METHOD, deadline));
  return {};
}

void Wire::put_login(std::string_view password) {
  std::array capabilities{true_entry("authentication_failure_close"), true_entry("basic.nack"),
                          true_entry("connection.blocked"), true_entry("consumer_cancel_notify"),
                          true_entry("publisher_confirms")};
  std::array properties{entry("product", "Koine SDK"),
                        entry("capabilities", table_of(capabilities))};
  const std::string response = fmt::format("{0}{1}{0}{2}", '\0', user_, password);
  put(0, AMQP_CONNECTION_START_OK_METHOD,
      amqp_connection_start_ok_t{table_of(properties), bytes_of("PLAIN"), bytes_of(response),
                                 bytes_of("en_US")});
}

Outcome<amqp_method_t> Wire::expect(amqp_method_number_t id, Instant deadline) {
  for (;;) {
    const Outcome<const amqp_frame_t*> frame = next_frame();
    KOINE_TRY(frame);
    if (*frame == nullptr) {
      const Outcome<bool> has_come = fill(deadline);
      KOINE_TRY(has_come);
      if (!*has_come) return lost("{} did not answer in time", peer());
    } else if ((*frame)->frame_type == AMQP_FRAME_METHOD && (*frame)->payload.method.id == id) {
      return (*frame)->payload.method;
    } else if ((*frame)->frame_type != AMQP_FRAME_HEARTBEAT) {
      return refused("{} does not speak AMQP 0-9-1", peer());
    }
  }
}

void Wire::put_method(amqp_channel_t channel, amqp_method_number_t id, void* arguments) {
  amqp09::write_frame(output_, amqp09::FrameType::Method, channel, [&] {
    output_.put(id);
    const int size =
        amqp_encode_method(id, arguments, {method_size_max, output_.reserve(method_size_max)});
    KOINE_CHECK(size >= 0);
    output_.extend(size);
  });
}

void Wire::put_content(amqp_channel_t channel, ByteView properties, ByteView body) {
  amqp09::write_content(output_, channel, properties, body, frame_size_max_);
}

Outcome<void> Wire::flush() {
  if (output_.empty()) return {};
  Outcome<void> written = stream_.write(output_.view());
  output_.reset(output_capacity_kept);
  last_written_ = instant_now();
  return written;
}

Outcome<bool> Wire::fill(Instant deadline) {
  const bool beats = heartbeat_ > Millis::zero();
  do {
    if (beats && output_.empty() && instant_now() - last_written_ >= heartbeat_ / 2)
      output_.append(amqp09::heartbeat_frame);
    KOINE_TRY(flush());
    const Millis wait = time_until(deadline);
    const Outcome<bool> has_come = stream_.read(input_, beats ? std::min(wait, pulse()) : wait);
    KOINE_TRY(has_come);
    if (*has_come) {
      last_read_ = instant_now();
      return true;
    }
    if (beats && instant_now() - last_read_ > 2 * heartbeat_)
      return lost("{} has missed two heartbeats", peer());
  } while (instant_now() < deadline);
  return false;
}

Outcome<const amqp_frame_t*> Wire::next_frame() {
  amqp_maybe_release_buffers(decoder_.get());
  while (!input_.empty()) {
    const int taken = amqp_handle_input(decoder_.get(), bytes_of(input_.view()), &frame_);
    if (taken < 0)
      return lost("{} sent what is not AMQP 0-9-1: {}", peer(), amqp_error_string2(taken));
    input_.consume(taken);
    if (frame_.frame_type == AMQP_FRAME_METHOD &&
        frame_.payload.method.id == AMQP_CONNECTION_CLOSE_METHOD)
      return closed(arguments_of<amqp_connection_close_t>(frame_.payload.method));
    if (frame_.frame_type != 0) return &frame_;
  }
  return nullptr;
}

Fault Wire::closed(const amqp_connection_close_t& close) {
  put(0, AMQP_CONNECTION_CLOSE_OK_METHOD, amqp_connection_close_ok_t{});
  std::ignore = flush();
  const bool is_final = close.reply_code == AMQP_ACCESS_REFUSED ||
                        close.reply_code == AMQP_NOT_ALLOWED ||
                        close.reply_code == AMQP_NOT_IMPLEMENTED;
  const bool is_full = tells_of_a_connection_limit(view_of(close.reply_text));
  return {is_final && !is_full ? Fault::Kind::Refused : Fault::Kind::Lost,
          fmt::format("{} closed the connection: {} {}", peer(), close.reply_code,
                      printable(view_of(close.reply_text)))};
}

}  // namespace koine::sdk::amqp
