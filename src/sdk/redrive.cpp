#include "koine/redrive.h"

#include "sdk/connection.h"
#include "sdk/decoding.h"
#include "sdk/schemes.h"

namespace koine::sdk {
namespace {

constexpr std::size_t redrive_count_max = 50'000;
constexpr std::size_t redrive_bytes_max = gibibyte;
/// A queue that gives nothing for this long is taken to be empty.
constexpr Millis redrive_wait{1000};

class Redrive {
 public:
  Redrive(Connection connection, std::string_view queue, const RedriveOptions& options)
      : connection_(std::move(connection)), queue_(queue), options_(options) {}

  ~Redrive() {
    for (; next_ < batch_.size(); ++next_) std::ignore = connection_.give_back(batch_[next_]);
  }

  RedriveResult run() {
    reserve();
    RedriveResult result;
    for (; next_ < batch_.size(); ++next_) {
      const RedriveItem& item = result.items.emplace_back(move(batch_[next_]));
      ++(item.redriven ? result.redriven : result.skipped);
    }
    return result;
  }

 private:
  /// Takes them all before it writes any, so that it never meets what it has written back.
  void reserve() {
    const std::size_t count =
        options_.max > 0 ? std::min(options_.max, redrive_count_max) : redrive_count_max;
    for (std::size_t bytes = 0; batch_.size() < count && bytes < redrive_bytes_max;) {
      std::optional<Delivery> delivery = or_throw(connection_.receive(queue_, redrive_wait, count));
      if (!delivery) break;
      bytes += delivery->parcel.body.size();
      batch_.push_back(std::move(*delivery));
    }
    connection_.stop_receiving();
  }

  RedriveItem move(const Delivery& delivery) {
    RedriveItem item{.from = std::string(queue_)};
    Parcel parcel = revived(delivery, item).value_or(delivery.parcel);
    parcel.key = delivery.parcel.key;
    parcel.is_repeat = true;
    or_throw(connection_.settle(delivery, [&](Transport& transport) {
      return transport.dead_letter(item.redriven ? item.to : queue_, delivery, parcel);
    }));
    return item;
  }

  std::optional<Parcel> revived(const Delivery& delivery, RedriveItem& item) const {
    const Traits& traits = connection_.traits();
    Labels labels = envelope::read_labels(delivery.parcel.properties, traits.binding);
    auto decoded = envelope::decode(delivery.parcel.body);
    if (!decoded || envelope::is_gated(labels, traits.binding)) return std::nullopt;
    Envelope& job = decoded->envelope;
    const DeadLetter block = job.dead_letter.value_or(DeadLetter());
    item = {job.meta.id,  job.trace_id, job.job, block.reason, block.error.value_or(""),
            job.attempts, item.from};
    if (options_.select && !options_.select(job)) return std::nullopt;
    for (const std::string* candidate :
         {&options_.to_queue, &block.original_queue, &std::as_const(job).meta.queue}) {
      if (item.to.empty()) item.to = *candidate;
    }
    if (options_.dry_run || item.to.empty()) return std::nullopt;

    warn_of_dropped_keys(decoded->envelope, *decoded);
    job.dead_letter.reset();
    job.attempts = 0;
    item.redriven = true;
    item.bypassed = options_.bypass && traits.has_headers;
    labels.headers.erase(std::string(envelope::replay_header));
    if (item.bypassed) labels.headers.emplace(envelope::replay_header, "1");
    return make_parcel(encode(job), &job, {.route = labels.route, .headers = labels.headers},
                       traits.binding);
  }

  Connection connection_;
  std::string_view queue_;
  const RedriveOptions& options_;
  std::vector<Delivery> batch_;
  std::size_t next_ = 0;
};

}  // namespace

RedriveResult redrive(std::string_view url, std::string_view queue, const RedriveOptions& options) {
  // What has been reserved goes with the connection, so there is no use in another.
  Connection connection =
      or_throw(Connection::open(or_throw(parse_broker_url(url)), Millis::zero()));
  return Redrive(std::move(connection), queue, options).run();
}

}  // namespace koine::sdk
