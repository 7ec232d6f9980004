#pragma once

#include <chrono>
#include <memory>
#include <string>
#include <string_view>

#include "koine/envelope.h"
#include "koine/json.h"
#include "koine/schemas.h"
#include "koine/tracing.h"

namespace koine::sdk {

struct ProducerOptions {
  std::string queue = "default";
  /// For how long a publish keeps trying to reach a broker that has gone away.
  std::chrono::milliseconds reconnect_for = std::chrono::seconds(30);
  /// Data that breaks its schema is refused.
  std::shared_ptr<const Schemas> schemas;
  /// Needs `schemas`, which say what to encrypt.
  std::shared_ptr<const Cipher> cipher;
  std::shared_ptr<Tracer> tracer;
};

struct PublishOptions {
  /// In place of the producer's.
  std::string queue;
  /// Continues that trace.
  std::string trace_id;
  std::chrono::milliseconds delay{};
  Headers headers;
  /// More keys for `meta`.
  Extras meta;
};

/// Publishes jobs. Threads may share one, and then take turns on its connection.
class Producer {
 public:
  /// Connects, or throws `Error`.
  explicit Producer(std::string_view url, ProducerOptions options = {});
  Producer(Producer&&) noexcept;
  Producer& operator=(Producer&&) noexcept;
  ~Producer();

  /// Returns the job's id once the broker has confirmed it. Throws `Error` if it has not: the job
  /// may or may not have arrived.
  std::string publish(std::string_view urn, const Json& data, PublishOptions options = {}) {
    return publish_text(urn, data_text(data), std::move(options));
  }

  /// The same, for data that is already the text of a JSON object.
  std::string publish_text(std::string_view urn, std::string data_json,
                           PublishOptions options = {});

  /// Sends an envelope that is already encoded, byte for byte.
  void publish_encoded(std::string_view queue, std::string_view body, const Headers& headers = {});

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace koine::sdk
