#pragma once

#include "sdk/net/stream.h"
#include "wire/stomp/parser.h"
#include "wire/stomp/writer.h"

namespace koine::sdk {

/// Who a server says it is. STOMP leaves to each what a NACK, a destination and a prefetch mean.
enum class StompServer : std::uint8_t { Koine, Artemis, RabbitMq, Other };

/// One STOMP 1.2 connection that has logged in. After any failure it is of no further use.
class StompSession {
 public:
  /// A `heartbeat` of 0 asks for none.
  static Outcome<std::unique_ptr<StompSession>> open(const Url& url, Millis heartbeat);

  StompSession(Stream stream, const Url& url);

  [[nodiscard]] StompServer server() const { return server_; }
  [[nodiscard]] bool is_broken() const { return is_broken_; }

  /// Starts a frame, which leaves at the next `flush`.
  [[nodiscard]] stomp::FrameWriter frame(std::string_view command);
  /// The same, for one that asks for a receipt.
  [[nodiscard]] stomp::FrameWriter request(std::string_view command);
  [[nodiscard]] std::size_t unsent_size() const { return output_.size(); }
  [[nodiscard]] std::size_t awaited_count() const { return awaited_count_; }
  Outcome<void> flush();

  /// The next MESSAGE, which lasts until the next call. `wait` starts with the last receipt.
  Outcome<std::optional<stomp::Frame>> next_message(Millis wait);

  /// Flushes, and waits for every receipt. Messages that come meanwhile are passed over.
  Outcome<void> confirm();

  /// Takes in what has come and sends a heartbeat if one is due, without waiting.
  Outcome<void> tend();

  /// Succeeds once the server has confirmed all that was sent.
  Outcome<void> disconnect();

 private:
  Outcome<void> log_in(Millis heartbeat);
  void agree_heartbeats(Millis wish, std::string_view offer);
  /// Counts a RECEIPT, and turns an ERROR into a fault.
  Outcome<std::optional<stomp::Frame>> next_frame(Instant deadline);
  Outcome<stomp::Frame> next_answer();
  Outcome<bool> listen(Millis wait);
  Outcome<void> beat_if_due();
  [[nodiscard]] Fault to_fault(const stomp::Frame& error) const;
  Fault fail(Fault fault);

  Stream stream_;
  const Url& url_;
  StompServer server_ = StompServer::Other;
  stomp::Parser parser_{stomp::Sender::Server};
  Buffer input_;
  /// Of the frame that was last handed out, which is still in `input_`.
  std::size_t lent_size_ = 0;
  Buffer output_;
  std::uint64_t request_count_ = 0;
  std::size_t awaited_count_ = 0;
  /// Each is 0 if there are no heartbeats that way.
  Millis beat_period_{};
  Millis silence_max_{};
  Instant last_sent_;
  Instant last_heard_;
  bool is_logged_in_ = false;
  bool is_broken_ = false;
};

}  // namespace koine::sdk
