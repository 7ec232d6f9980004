#pragma once

#include "sdk/pulsar/ledger.h"
#include "sdk/pulsar/lookup.h"

namespace koine::sdk {

/// Takes from every partition of one topic.
///
/// Permits cannot be taken back, and a redelivery counts as an attempt. Closing a consumer does
/// not, so that is how it returns what it has not used.
class PulsarReceiver {
 public:
  /// Requires: both outlive this.
  PulsarReceiver(const PulsarSettings& settings, PulsarLookup& lookup)
      : settings_(settings), lookup_(lookup) {}
  PulsarReceiver(const PulsarReceiver&) = delete;
  PulsarReceiver& operator=(const PulsarReceiver&) = delete;
  ~PulsarReceiver();

  Outcome<std::optional<Delivery>> receive(const std::string& topic, Millis wait,
                                           std::size_t window);
  Outcome<void> stop();
  Outcome<void> acknowledge(std::span<const Delivery> deliveries);
  Outcome<void> give_back(const Delivery& delivery);
  Outcome<void> keep_alive();

  [[nodiscard]] bool holds(const Delivery& delivery) const { return ledger_.holds(delivery); }
  /// Whether the broker can be asked for this one alone. Requires: `holds`.
  [[nodiscard]] bool can_redeliver(const Delivery& delivery) const;
  /// Raises its redelivery count. Requires: `can_redeliver`.
  Outcome<void> redeliver(const Delivery& delivery);

 private:
  struct Consumer {
    PulsarPartition partition;
    /// Below 0 after a batch.
    std::int64_t permits = 0;
  };

  Outcome<void> prepare(const std::string& topic, std::size_t window);
  Outcome<void> add_partitions(const std::string& topic);
  Outcome<void> subscribe();
  Outcome<void> grant(std::size_t window);
  Outcome<void> fetch(Instant deadline);
  Outcome<bool> unpack_next(PulsarLink& link);
  template <typename Command>
  void tell(const PulsarLedger::Ids& ids);
  Outcome<void> flush();
  Outcome<void> close_consumers();

  const PulsarSettings& settings_;
  PulsarLookup& lookup_;
  PulsarLinks links_;
  std::vector<PulsarPartition> partitions_;
  Instant recount_at_ = never;
  /// By their ids. They are those of the first `partitions_`.
  std::map<std::uint64_t, Consumer> consumers_;
  std::uint64_t consumer_count_ = 0;
  /// The largest since they subscribed.
  std::size_t window_ = 0;
  PulsarAssembler assembler_;
  PulsarLedger ledger_;
  bool has_acknowledged_ = false;
  bool is_stopped_ = false;
};

}  // namespace koine::sdk
