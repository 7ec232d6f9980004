#include "sdk/rules.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "envelope/poison_record.h"
#include "sdk/decoding.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/valid_text.h"

namespace koine::sdk {
namespace {

using Fate = Settlement::Fate;

constexpr std::size_t error_size_max = 4 * kibibyte;
/// Short, because the jobs that this worker does know wait meanwhile.
constexpr Millis release_pause{20};

std::int64_t one_more(std::int64_t attempts) {
  return std::clamp<std::int64_t>(attempts, 0, std::numeric_limits<std::int64_t>::max() - 1) + 1;
}

/// An exception's text or a header may hold any bytes, and the record must still be written.
DeadLetter make_dead_letter(const JobFailure& failure, std::string_view queue,
                            std::int64_t attempts) {
  return {.reason = std::string(failure.reason),
          .error = valid_text(failure.error, error_size_max),
          .exception = failure.exception,
          .failed_at = wall_now().time_since_epoch().count(),
          .original_queue = valid_text(queue, error_size_max),
          .attempts = attempts,
          .lang = std::string(envelope::our_language)};
}

/// A message that stands for `delivery`, and so keeps its key.
Parcel following(const Delivery& delivery, Parcel parcel) {
  parcel.key = delivery.parcel.key;
  parcel.is_repeat = true;
  return parcel;
}

std::string describe(const Envelope& job) {
  return fmt::format("job {} ({})", in_quotes(job.meta.id), shortened(job.job, 200));
}

}  // namespace

Millis retry_delay(const Backoff& backoff, std::int64_t retry, double chance) {
  if (backoff.first == Millis::zero()) return {};
  const Millis cap = backoff.max > Millis::zero() ? std::min(backoff.max, delay_max) : delay_max;
  const double grown =
      static_cast<double>(backoff.first.count()) * std::pow(backoff.multiplier, retry - 1);
  const double capped = std::min(grown, static_cast<double>(cap.count()));
  return Millis(std::llround(backoff.jitter ? capped * chance : capped));
}

Rules::Rules(const WorkerOptions& options, const Traits& traits)
    : options_(options),
      traits_(traits),
      dead_letter_queue_(!options.dead_letter_queue.empty()
                             ? options.dead_letter_queue
                             : envelope::dead_letter_queue(
                                   options.queue, options.dead_letter_suffix, traits.binding)) {}

std::variant<Job, Settlement> Rules::examine(const Delivery& delivery) const {
  Labels labels = envelope::read_labels(delivery.parcel.properties, traits_.binding);
  if (envelope::is_gated(labels, traits_.binding)) return gated(delivery);
  auto decoded = envelope::decode(delivery.parcel.body);
  if (!decoded) return poisoned(delivery, labels, decoded.error().cause);
  if (!delivery.poison.empty()) return poisoned(delivery, labels, delivery.poison);
  const std::int64_t version =
      decoded->envelope.meta.schema_version.value_or(envelope::supported_version);
  if (version != envelope::supported_version) {
    return poisoned(delivery, labels, fmt::format("its `meta.schema_version` is {}", version));
  }
  warn_of_dropped_keys(decoded->envelope, *decoded);
  Job job{std::move(decoded->envelope)};
  job.attempts =
      envelope::reconcile_attempts(job.attempts, labels, delivery.redeliveries, traits_.binding);
  job.headers = std::move(labels.headers);
  return job;
}

std::string Rules::route(const Delivery& delivery, const Job& job) const {
  if (traits_.binding != Binding::Pulsar) return job.job;
  return envelope::read_labels(delivery.parcel.properties, traits_.binding).route.value_or(job.job);
}

Settlement Rules::unknown(const Delivery& delivery, const Job& job) const {
  const JobFailure failure{"unknown_urn",
                           fmt::format("there is no handler for {}", route(delivery, job))};
  switch (options_.on_unknown_urn) {
    case UnknownUrn::Fail: return failed(delivery, job, failure);
    case UnknownUrn::Delete: return {};
    case UnknownUrn::DeadLetter: return bury(delivery, job, failure);
    case UnknownUrn::Release: {
      if (!traits_.can_retry) return {.fate = Fate::GiveBack, .pause = unsettled_pause};
      Parcel same = following(delivery, delivery.parcel);
      same.delay = options_.unknown_urn_release_delay;
      const bool comes_straight_back = !traits_.can_back_off || same.delay == Millis::zero();
      return {.fate = Fate::Retry,
              .parcel = std::move(same),
              .pause = comes_straight_back ? release_pause : Millis()};
    }
  }
  KOINE_UNREACHABLE();
}

Settlement Rules::failed(const Delivery& delivery, const Job& job,
                         const JobFailure& failure) const {
  if (!failure.was_tried) {
    return {.fate = Fate::GiveBack,
            .warning = fmt::format("{} is given back untried: {}", describe(job), failure.error),
            .pause = unsettled_pause};
  }
  Envelope next = job;
  next.attempts = one_more(job.attempts);
  const bool is_last = next.attempts >= options_.max_attempts;
  if (is_last && options_.dead_letter) return bury(delivery, std::move(next), failure);
  Settlement settlement;
  settlement.warning =
      fmt::format("{} failed on attempt {} of {}{}: {}", describe(job), next.attempts,
                  options_.max_attempts, is_last ? " and is dropped" : "", failure.error);
  if (is_last) return settlement;
  settlement.fate = traits_.can_retry ? Fate::Retry : Fate::Repeat;
  settlement.parcel = successor(delivery, next);
  settlement.parcel.delay = retry_delay(options_.backoff, next.attempts, random_fraction());
  return settlement;
}

Settlement Rules::gated(const Delivery& delivery) const {
  const auto settle = [](Fate fate, std::string_view outcome, Parcel parcel = {}) {
    return Settlement{fate, std::move(parcel), "unsupported schema version",
                      fmt::format("a message of another schema version {}", outcome)};
  };
  if (options_.on_unknown_urn == UnknownUrn::Delete) return settle(Fate::Acknowledge, "is dropped");
  if (keeps_the_unreadable()) {
    return settle(Fate::DeadLetter, "goes to " + dead_letter_queue_,
                  following(delivery, delivery.parcel));
  }
  if (has_native_dead_letters())
    return settle(Fate::Reject, "is left to the broker's dead-letter queue");
  return settle(Fate::Acknowledge, "is dropped");
}

Settlement Rules::poisoned(const Delivery& delivery, const Labels& labels,
                           std::string_view cause) const {
  const auto settle = [cause](Fate fate, std::string_view outcome, Parcel parcel = {}) {
    return Settlement{fate, std::move(parcel), "poison",
                      fmt::format("a message that is no envelope {}: {}", outcome, cause)};
  };
  const bool is_always_kept = traits_.binding == Binding::Redis;
  if (!is_always_kept && options_.on_unknown_urn == UnknownUrn::Delete)
    return settle(Fate::Acknowledge, "is dropped");
  const std::int64_t attempts = std::max(labels.attempts.value_or(0), delivery.redeliveries);
  if (is_always_kept || keeps_the_unreadable()) {
    const Value* origin = find_field(delivery.parcel.properties.headers, "bq-original-topic");
    const std::string queue =
        origin != nullptr ? to_text(*origin).value_or(options_.queue) : options_.queue;
    const DeadLetter block = make_dead_letter({"poison", std::string(cause)}, queue, attempts);
    Parcel record =
        make_parcel(or_throw(envelope::poison_record(delivery.parcel.body, block)), nullptr,
                    {.route = labels.route, .headers = labels.headers}, traits_.binding);
    return settle(Fate::DeadLetter, "goes to " + dead_letter_queue_,
                  following(delivery, std::move(record)));
  }
  if (has_native_dead_letters())
    return settle(Fate::Reject, "is left to the broker's dead-letter queue");
  if (!traits_.can_retry || one_more(attempts) >= options_.max_attempts)
    return settle(Fate::Acknowledge, "is dropped");
  // The body has nowhere to count in, so the header does.
  Parcel again = following(delivery, delivery.parcel);
  envelope::project(again.properties, nullptr, {.attempts = one_more(attempts)}, traits_.binding);
  again.delay = retry_delay(options_.backoff, one_more(attempts), random_fraction());
  return settle(Fate::Retry, "is put back", std::move(again));
}

Settlement Rules::bury(const Delivery& delivery, Envelope envelope,
                       const JobFailure& failure) const {
  const std::string& queue = envelope.meta.queue.empty() ? options_.queue : envelope.meta.queue;
  envelope.dead_letter = make_dead_letter(failure, queue, envelope.attempts);
  return {.fate = Fate::DeadLetter,
          .parcel = successor(delivery, envelope),
          .warning = fmt::format("{} goes to {}: {}", describe(envelope), dead_letter_queue_,
                                 failure.error)};
}

Parcel Rules::successor(const Delivery& delivery, const Envelope& envelope) const {
  Labels labels = envelope::read_labels(delivery.parcel.properties, traits_.binding);
  const Labels kept{.route = std::move(labels.route), .headers = std::move(labels.headers)};
  return following(delivery, make_parcel(encode(envelope), &envelope, kept, traits_.binding));
}

bool Rules::keeps_the_unreadable() const {
  return options_.dead_letter || options_.on_unknown_urn == UnknownUrn::DeadLetter;
}

bool Rules::has_native_dead_letters() const {
  return traits_.binding == Binding::Sqs || traits_.binding == Binding::ServiceBus;
}

}  // namespace koine::sdk
