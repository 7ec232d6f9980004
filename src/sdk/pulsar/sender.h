#pragma once

#include "sdk/pulsar/lookup.h"
#include "sdk/transport/parcel.h"

namespace koine::sdk {

/// Sends to any topic, on connections of its own, so that a failed send costs no delivery.
class PulsarSender {
 public:
  /// Requires: both outlive this.
  PulsarSender(const PulsarSettings& settings, PulsarLookup& lookup)
      : settings_(settings), lookup_(lookup) {}

  /// Pulsar keeps nothing for a topic that has no subscription, so `ensures_subscription` makes
  /// ours.
  Outcome<void> send(const std::string& topic, std::span<const Parcel> parcels,
                     bool ensures_subscription);

  /// A connection that has ended held nothing, and is opened again by the next send.
  void tend();

 private:
  struct Producer {
    PulsarPartition partition;
    /// 0 until it is open.
    std::uint64_t id = 0;
    std::string name;
    std::uint64_t sent_count = 0;
  };

  struct Topic {
    std::vector<Producer> producers;
    bool ensures_subscription = false;
    /// For a parcel without a key.
    std::size_t turn = 0;
  };

  Outcome<Topic*> find(const std::string& name, bool ensures_subscription);
  Outcome<void> send_all(Topic& topic, std::span<const Parcel> parcels);
  /// Gives how many bytes it has written.
  Outcome<std::size_t> write(Topic& topic, const Parcel& parcel);
  Outcome<void> open(Producer& producer, bool ensures_subscription);
  Outcome<void> confirm();
  void forget();

  const PulsarSettings& settings_;
  PulsarLookup& lookup_;
  PulsarLinks links_;
  std::map<std::pair<std::string, bool>, Topic> topics_;
  std::uint64_t producer_count_ = 0;
};

}  // namespace koine::sdk
