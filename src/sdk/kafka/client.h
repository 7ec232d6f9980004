#pragma once

#include <optional>

#include "sdk/kafka/handles.h"
#include "sdk/kafka/settings.h"

namespace koine::sdk {

/// One of librdkafka's producers or consumers, and what it has reported of its connections. It is
/// driven by events and has no callback into us. Whatever else was made from its handle must be
/// destroyed before it.
class KafkaClient {
 public:
  /// `defaults` yield to the URL's properties. Succeeds once a broker has answered.
  [[nodiscard]] static Outcome<std::unique_ptr<KafkaClient>> connect(rd_kafka_type_t type,
                                                                     KafkaProperties defaults,
                                                                     const KafkaSettings& settings);

  KafkaClient(rd_kafka_t* handle, const KafkaSettings& settings);
  KafkaClient(const KafkaClient&) = delete;
  KafkaClient& operator=(const KafkaClient&) = delete;
  /// A consumer leaves its group. If the broker does not answer, that goes on in the background.
  ~KafkaClient();

  [[nodiscard]] rd_kafka_t* handle() const { return handle_; }
  [[nodiscard]] Millis timeout() const { return timeout_; }

  /// The next event that is no error, such as a delivery report, or null. Errors are noted.
  KafkaEvent poll(Millis wait);

  /// Fails if a broker has refused us, or the client has broken down.
  [[nodiscard]] Outcome<void> verdict() const;

  /// Whether a connection has failed since a broker last answered.
  [[nodiscard]] bool seems_cut_off() const { return cut_off_since_.has_value(); }
  void note_answer();
  [[nodiscard]] Fault no_answer() const;
  /// The same, when a wait has run out: closing then does not wait as long again.
  [[nodiscard]] Fault give_up();

  // These two discard events, so they are not for a producer with records under way.

  /// Like `verdict`, but it also makes sure of a broker if there is doubt.
  Outcome<void> check();
  /// Of the brokers, and of `topic` unless that is null.
  Outcome<KafkaMetadata> metadata(rd_kafka_topic_t* topic);

  /// `deed` completes "could not".
  [[nodiscard]] Fault to_fault(rd_kafka_resp_err_t code, std::string_view deed) const;

 private:
  void note_error(rd_kafka_event_t* event);

  rd_kafka_t* handle_;
  KafkaQueue events_;
  std::string brokers_;
  Millis timeout_;
  std::optional<Fault> failure_;
  bool has_had_answer_ = false;
  std::optional<Instant> cut_off_since_;
  std::string last_error_;
};

/// A wait as librdkafka takes it.
[[nodiscard]] int kafka_wait(Millis wait);

}  // namespace koine::sdk
