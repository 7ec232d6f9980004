#pragma once

#include "core/dispatcher.h"
#include "core/publishing.h"

namespace koine {

/// Routes messages and stores each once, however many queues it enters.
class Publisher {
 public:
  Publisher(State& state, Recorder& recorder, Dispatcher& dispatcher, const Codecs& codecs)
      : state_(state), recorder_(recorder), dispatcher_(dispatcher), codecs_(codecs) {}

  /// Fails as `publish` would, without doing anything.
  [[nodiscard]] Answer<void> check_exchange(std::string_view name) const;

  /// Requires: its size was admitted by the recorder.
  Answer<PublishReceipt> publish(const RawMessage& message, const PublishOptions& options);

 private:
  /// The last route, which a stream of messages usually shares.
  struct Route {
    std::string exchange;
    std::string key;
    /// 0 if it must not be used again.
    std::uint64_t topology_version = 0;
    std::vector<Queue*> queues;
  };

  Answer<void> find_route(const RawMessage& message, const PublishOptions& options);
  void follow_exchanges(Exchange& first, const RawMessage& message, const PublishOptions& options);
  void reach(Destination* destination);

  State& state_;
  Recorder& recorder_;
  Dispatcher& dispatcher_;
  const Codecs& codecs_;
  Route route_;
  std::uint64_t routing_ = 0;
  std::vector<Exchange*> exchanges_to_visit_;
  std::vector<Destination*> matched_;
  std::vector<record::Target> targets_;
};

}  // namespace koine
