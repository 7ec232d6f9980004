#pragma once

#include <deque>

#include "sdk/net/stream.h"
#include "sdk/pulsar/settings.h"
#include "sdk/transport/ambient.h"
#include "wire/pulsar/frame.h"

namespace koine::sdk {

/// One connection to one broker, which has logged in. It answers pings, counts the receipts of
/// sends, and puts messages aside until they are asked for. One request is under way at a time.
class PulsarLink {
 public:
  /// `proxy_to` is the broker that a proxy at `endpoint` is to pass it on to, or empty.
  static Outcome<std::unique_ptr<PulsarLink>> open(const PulsarSettings& settings,
                                                   const Endpoint& endpoint,
                                                   std::string_view proxy_to = {});

  PulsarLink(Stream stream, Millis timeout) : stream_(std::move(stream)), timeout_(timeout) {}

  [[nodiscard]] bool is_koine() const { return is_koine_; }
  [[nodiscard]] bool is_broken() const { return is_broken_; }
  /// Of a payload with its metadata.
  [[nodiscard]] std::size_t message_size_max() const { return message_size_max_; }

  /// It leaves at the next `flush`.
  template <typename Command>
  void write(Command command) {
    writer_.write(output_, std::move(command));
  }
  void write(const pulsar::Send& send, const pulsar::Content& content);
  Outcome<void> flush();

  /// `reply` has the values of the fields that may be absent. Its views last until the next call.
  template <typename Request, typename Reply>
  Outcome<Reply> ask(Request request, Reply reply) {
    if constexpr (requires { request.request_id; }) request.request_id = ++request_count_;
    write(std::move(request));
    const Outcome<ByteView> answer = await(Reply::type);
    KOINE_TRY(answer);
    if (!pulsar::decode(*answer, reply)) return malformed();
    return reply;
  }

  /// Flushes, and waits for the receipt of every send.
  Outcome<void> confirm();

  /// Deals with what has come, and waits until there is a message or `wait` is over.
  Outcome<void> tend(Millis wait = {});

  /// A MESSAGE frame, for `parse_frame`.
  [[nodiscard]] std::optional<std::string> take_message();

  /// The broker's error, as a fault of the right kind.
  [[nodiscard]] Fault to_fault(pulsar::ServerError error, std::string_view text) const;
  /// Ends the link.
  Fault malformed();

 private:
  Outcome<ByteView> await(std::uint32_t type);
  /// The next frame, after dealing with it. It lasts until the next call.
  Outcome<std::optional<pulsar::Frame>> next_frame(Instant deadline);
  Outcome<void> handle(const pulsar::Frame& frame, ByteView bytes);
  Outcome<void> ping_if_due();
  template <typename Refusal>
  Fault read_refusal(const pulsar::Frame& frame);
  Fault fail(Fault fault);

  Stream stream_;
  Millis timeout_;
  pulsar::FrameWriter writer_;
  Buffer input_;
  /// Of the frame that was last handed out, which is still in `input_`.
  std::size_t lent_size_ = 0;
  Buffer output_;
  std::deque<std::string> messages_;
  std::size_t messages_size_ = 0;
  std::uint64_t request_count_ = 0;
  std::size_t unconfirmed_count_ = 0;
  std::size_t message_size_max_ = pulsar::message_size_max;
  Instant last_ping_ = instant_now();
  /// By when something must be heard, because a ping has been sent.
  Instant pong_deadline_ = never;
  bool is_koine_ = false;
  bool is_broken_ = false;
};

}  // namespace koine::sdk
