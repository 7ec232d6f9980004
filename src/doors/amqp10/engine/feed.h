#pragma once

#include "doors/amqp10/engine/composer.h"

namespace koine::amqp10 {

/// An outlet that consumes from a queue.
class Feed : public Outlet, protected Sink {
 public:
  using Outlet::Outlet;

  /// Replaces any earlier subscription.
  Answer<void> subscribe(std::string_view queue, ConsumerSpec spec);

  Handled on_room() override;
  Handled on_wake() override;
  /// As the standard has it. A `modified` may set annotations, and may shun the message.
  Result<Settlement, Refusal> interpret(const LeaseToken& lease, const Outcome& outcome) override;

 protected:
  void unsubscribe() { subscription_.reset(); }
  void send_delivery(const Delivery& delivery, const Dresser& dresser, ByteView tag = {});

  bool is_ready() override { return can_send(); }

 private:
  void on_cancelled() final;
  void on_drained() final { finish_drain(); }

  std::unique_ptr<Subscription> subscription_;
  bool is_cancelled_ = false;
};

/// The filters of a source that every dialect understands.
struct SourceFilters {
  Filter selector;
  bool is_no_local = false;
  /// Those that are applied, as a reply repeats them: keys and values, encoded.
  std::string applied;
  std::uint32_t applied_count = 0;

  static Result<SourceFilters, Refusal> read(const Source& source);
  void add_applied(const Item& key, const Item& value);
  /// For `Source::filter`.
  [[nodiscard]] std::string encoded() const;
};

}  // namespace koine::amqp10
