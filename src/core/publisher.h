#pragma once

#include "core/logs.h"
#include "core/publishing.h"
#include "core/router.h"
#include "core/trail.h"

namespace koine {

/// Puts messages into the queues of their route. Each is stored once, however many it enters.
class Publisher {
 public:
  Publisher(const Context& context, Logs& logs, const Codecs& codecs)
      : context_(context), logs_(logs), router_(context.state, codecs) {}

  /// Fails as `publish` would, without doing anything.
  [[nodiscard]] Answer<void> check_exchange(std::string_view name) const {
    return router_.check_entry(name);
  }

  /// How many queues a message would enter now.
  std::size_t count_targets(const RawMessage& message, std::span<const std::string> more_keys) {
    const Answer<const Route*> route = router_.route(message, more_keys);
    return route ? (*route)->queues.size() + (*route)->stops.size() : 0;
  }

  /// Requires: its size was admitted by the recorder.
  Answer<PublishReceipt> publish(const RawMessage& message, const PublishOptions& options);

  // These two route a message that the broker itself moves.
  // Requires: its size was admitted, and it does not point into the recorder.

  /// False, with nothing done, if a full queue would refuse it.
  bool forward_dead_letter(StoredMessage message, const Trail& trail);
  /// See `Router::reroute` for `resume_at`. Gives the full queues that refused it; the others have
  /// it.
  std::vector<Id> forward_delayed(StoredMessage message, Id resume_at);

 private:
  void place(const StoredMessage& message, std::span<Queue* const> queues,
             const PublishOptions& options, PublishReceipt& receipt);
  void finish_placing(const Entry& entry, const PublishOptions& options);
  void delay(const StoredMessage& message, std::span<const Route::Stop> stops);

  const Context& context_;
  Logs& logs_;
  Router router_;
  std::vector<record::Target> targets_;
  /// For each target: its queue, and whether it is to be dead-lettered at once.
  std::vector<std::pair<Queue*, bool>> entered_;
  std::vector<Queue*> forwarded_;
};

}  // namespace koine
