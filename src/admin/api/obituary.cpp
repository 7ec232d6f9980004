#include "admin/api/obituary.h"

#include "access/delivery_headers.h"
#include "core/dying.h"
#include "envelope/stored_job.h"

namespace koine::admin::api {

std::optional<Obituary> obituary_of(const StoredMessage& message) {
  const Trail trail = decode_trail(message.trail);
  if (!trail.deaths.empty()) {
    const Death& death = trail.deaths.front();
    Obituary obituary{koine::name_of(death.reason), death.queue, trail.last_group, std::nullopt,
                      death.time};
    // The other two are what a Service Bus receiver says.
    for (const std::string_view name : std::array<std::string_view, 3>{
             violation_header, "DeadLetterErrorDescription", "DeadLetterReason"}) {
      const Value* error = find_field(trail.amended_headers, name);
      if (error != nullptr && !obituary.error) obituary.error = to_text(*error);
    }
    return obituary;
  }
  const std::optional<envelope::Envelope> job = envelope::outline_of(message.raw);
  if (!job || !job->dead_letter) return std::nullopt;
  const envelope::DeadLetter& block = *job->dead_letter;
  return Obituary{block.reason,
                  block.original_queue.empty() ? job->meta.queue : block.original_queue,
                  std::nullopt, block.error, WallTime(Millis(block.failed_at))};
}

}  // namespace koine::admin::api
