#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "core/context.h"

namespace koine {

/// A host's consumers, and whose turn it is in each group.
class Roster {
 public:
  explicit Roster(const Context& context) : context_(context) {}

  /// Requires: `sink` lives until the consumer is removed or cancelled.
  Answer<Consumer*> add(Group& group, const ConsumerSpec& spec, Sink& sink);
  /// `sink` says whether it is ready, and is told if it is cancelled.
  Answer<Consumer*> add_waiter(Group& group, Waiter& waiter, Sink& sink);
  /// Its leases go on until they are settled.
  void remove(Consumer& consumer);
  /// Removes every consumer of the group, and tells each one's sink.
  void cancel_all(Group& group);
  /// Null if it has been removed.
  [[nodiscard]] Consumer* find(ConsumerId id) const {
    const auto found = consumers_.find(id);
    return found == consumers_.end() ? nullptr : found->second.get();
  }

  /// The consumer may be ready again.
  void wake(Consumer& consumer) const {
    if (!is_listed<InLine>(consumer)) put_in_line(consumer);
    if (is_listed<Draining>(consumer)) context_.agenda.wake(*consumer.group);
  }
  /// Gives the consumer a selection of its own, so that messages can be kept for it.
  void isolate(Consumer& consumer) const;

  /// The consumer is not given the message again, unless it shuns very many more.
  void shun(Consumer& consumer, const LeaseToken& lease) const;
  /// Asks for `Sink::on_drained`, once.
  void drain(Consumer& consumer) const;

  /// See `TakeSpec::taker`.
  [[nodiscard]] std::uint64_t new_taker() { return ++last_taker_; }

  static void end_turn(Consumer& consumer);

 private:
  Answer<Consumer*> enrol(Group& group, const ConsumerSpec& spec, Sink& sink);
  void put_in_line(Consumer& consumer) const;

  const Context& context_;
  boost::unordered_flat_map<ConsumerId, std::unique_ptr<Consumer>> consumers_;
  /// Of the texts of their filters.
  std::size_t filter_bytes_ = 0;
  ConsumerId next_id_ = 1;
  std::uint64_t last_taker_ = 0;
};

}  // namespace koine
