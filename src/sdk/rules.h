#pragma once

#include <variant>

#include "koine/job.h"
#include "koine/worker_options.h"
#include "sdk/transport/transport.h"

namespace koine::sdk {

/// What is to be done with a delivery.
struct Settlement {
  enum class Fate : std::uint8_t {
    Acknowledge,
    /// `parcel` takes its place.
    Retry,
    /// It stays unsettled, and its handler runs again after `parcel.delay`.
    Repeat,
    /// `parcel` goes to the dead-letter queue.
    DeadLetter,
    /// It is left to the broker's own dead-lettering, for `reason`.
    Reject,
    GiveBack,
  };

  Fate fate = Fate::Acknowledge;
  Parcel parcel;
  std::string_view reason;
  /// What happened and why, for the log. Empty if all went well.
  std::string warning;
  /// How long to wait afterwards, so that a message which comes straight back does not spin.
  Millis pause{};
};

/// Why a job did not succeed.
struct JobFailure {
  std::string_view reason = "failed";
  std::string error;
  /// The name of the exception's type.
  std::optional<std::string> exception;
  /// If not, the fault is not the job's, and costs it no attempt.
  bool was_tried = true;
};

/// After something that may well go the same way if it is tried again at once.
inline constexpr Millis unsettled_pause{1000};

/// How long retry number `retry` waits, from 1. `chance` is from 0 to 1.
[[nodiscard]] Millis retry_delay(const Backoff& backoff, std::int64_t retry, double chance);

/// Decides the fate of every delivery, for every transport. It does no I/O.
class Rules {
 public:
  /// Requires: `options` outlives this.
  Rules(const WorkerOptions& options, const Traits& traits);

  /// The job, or else the fate of a delivery that no handler may see.
  [[nodiscard]] std::variant<Job, Settlement> examine(const Delivery& delivery) const;

  /// The URN that chooses the handler.
  [[nodiscard]] std::string route(const Delivery& delivery, const Job& job) const;

  [[nodiscard]] Settlement unknown(const Delivery& delivery, const Job& job) const;
  [[nodiscard]] Settlement failed(const Delivery& delivery, const Job& job,
                                  const JobFailure& failure) const;

  [[nodiscard]] const std::string& dead_letter_queue() const { return dead_letter_queue_; }

 private:
  [[nodiscard]] Settlement gated(const Delivery& delivery) const;
  [[nodiscard]] Settlement poisoned(const Delivery& delivery, const Labels& labels,
                                    std::string_view cause) const;
  [[nodiscard]] Settlement bury(const Delivery& delivery, Envelope envelope,
                                const JobFailure& failure) const;
  [[nodiscard]] Parcel successor(const Delivery& delivery, const Envelope& envelope) const;
  [[nodiscard]] bool keeps_the_unreadable() const;
  [[nodiscard]] bool has_native_dead_letters() const;

  const WorkerOptions& options_;
  Traits traits_;
  std::string dead_letter_queue_;
};

}  // namespace koine::sdk
