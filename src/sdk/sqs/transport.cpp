#include <algorithm>
#include <deque>
#include <map>
#include <thread>

#include "base/text.h"
#include "sdk/sqs/api.h"
#include "sdk/sqs/messages.h"
#include "sdk/sqs/open.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

constexpr std::size_t sqs_batch_count_max = 10;
/// Amazon takes 1 MiB, but servers that follow its older limit do not.
constexpr std::size_t sqs_batch_size_max = 256 * kibibyte;
constexpr std::size_t queue_url_count_max = 4096;
/// Between requests that find nothing and do not wait.
constexpr Millis short_poll_pause{200};

struct SqsReceipt {
  std::string queue;
  std::string queue_url;
  std::string handle;
};

const SqsReceipt& sqs_receipt(const Delivery& delivery) {
  return std::any_cast<const SqsReceipt&>(delivery.receipt);
}

/// How many of the first entries go in one request: at least one.
std::size_t batch_count(std::span<const SqsEntry> entries) {
  std::size_t count = 1;
  for (std::size_t size = entries.front().size;
       count < std::min(entries.size(), sqs_batch_count_max); ++count) {
    size += entries[count].size;
    if (size > sqs_batch_size_max) break;
  }
  return count;
}

class SqsTransport final : public Transport {
 public:
  SqsTransport(SqsSettings settings, SqsApi api)
      : settings_(std::move(settings)), api_(std::move(api)) {}

  ~SqsTransport() override {
    // If this fails, their visibility timeout gives them back.
    std::ignore = return_fetched();
  }

  Traits traits() const override {
    return {.binding = Binding::Sqs, .has_lease_timer = true, .has_lasting_receipts = true};
  }

  Outcome<void> send_checked(std::string_view queue, std::span<const Parcel> parcels) override {
    std::vector<SqsEntry> entries;
    for (const Parcel& parcel : parcels) {
      Outcome<SqsEntry> entry = to_sqs_entry(parcel, queue, settings_);
      KOINE_TRY(entry);
      if (!entry->left_out.empty() && !std::exchange(has_warned_of_headers_, true)) {
        warn("the header {} is left out: SQS takes 10 attributes, and not every name",
             in_quotes(entry->left_out));
      }
      entries.push_back(std::move(*entry));
    }
    const Outcome<std::string> queue_url = resolve(queue);
    KOINE_TRY(queue_url);
    for (std::span<SqsEntry> rest = entries; !rest.empty();) {
      const std::size_t count = batch_count(rest);
      Json batch = Json::array();
      for (SqsEntry& entry : rest.first(count)) batch.push_back(std::move(entry.fields));
      KOINE_TRY(call_for_each("SendMessage", queue, *queue_url, std::move(batch)));
      rest = rest.subspan(count);
    }
    return {};
  }

  Outcome<std::optional<Delivery>> receive(std::string_view queue, Millis wait,
                                           std::size_t window) override {
    const Instant deadline = instant_now() + wait;
    const std::size_t room = window - std::min(held_count_, window - 1);
    while (fetched_.empty()) {
      const auto request_wait = std::min(
          std::chrono::ceil<std::chrono::seconds>(time_until(deadline)), settings_.wait_time);
      KOINE_TRY(fetch(queue, std::min(room, sqs_batch_count_max), request_wait));
      if (!fetched_.empty()) break;
      std::this_thread::sleep_for(std::min(time_until(deadline), short_poll_pause));
      if (instant_now() >= deadline) return std::nullopt;
    }
    Delivery delivery = std::move(fetched_.front());
    fetched_.pop_front();
    ++held_count_;
    return delivery;
  }

  Outcome<void> stop_receiving() override { return return_fetched(); }

  Outcome<void> acknowledge(std::span<const Delivery> deliveries) override {
    let_go(deliveries.size());
    return settle("DeleteMessage", deliveries, Json::object());
  }

  Outcome<void> give_back(const Delivery& delivery) override {
    let_go(1);
    return show_after({&delivery, 1}, {});
  }

  /// The message stays as it is, and SQS's own count of receives carries the attempts.
  Outcome<void> retry(std::string_view, const Delivery& delivery, const Parcel& next) override {
    if (next.delay > sqs_visibility_max) warn("a retry on SQS waits no longer than 12 hours");
    let_go(1);
    return show_after({&delivery, 1}, std::min<Millis>(next.delay, sqs_visibility_max));
  }

  /// It comes back when its visibility timeout ends, until the queue's redrive policy moves it.
  Outcome<void> reject(const Delivery&, std::string_view, std::string_view) override {
    let_go(1);
    return {};
  }

 private:
  Outcome<std::string> resolve(std::string_view queue) {
    if (!settings_.prefix.empty()) return fmt::format("{}/{}", settings_.prefix, queue);
    if (const auto known = queue_urls_.find(queue); known != queue_urls_.end())
      return known->second;
    const Outcome<Json> answer = api_.call("GetQueueUrl", queue, {{"QueueName", queue}});
    KOINE_TRY(answer);
    const std::string_view queue_url = json_text(*answer, "QueueUrl");
    if (queue_url.empty()) return refused("the broker gave no URL for {}", in_quotes(queue));
    if (queue_urls_.size() == queue_url_count_max) queue_urls_.clear();
    return queue_urls_.emplace(queue, queue_url).first->second;
  }

  Outcome<void> fetch(std::string_view queue, std::size_t count, std::chrono::seconds wait) {
    const Outcome<std::string> queue_url = resolve(queue);
    KOINE_TRY(queue_url);
    const Json system_names = Json::array({"ApproximateReceiveCount", "MessageGroupId"});
    // Older servers know only the first of the two lists of system attributes.
    Json request{{"QueueUrl", *queue_url},          {"MaxNumberOfMessages", count},
                 {"WaitTimeSeconds", wait.count()}, {"MessageAttributeNames", Json::array({"All"})},
                 {"AttributeNames", system_names},  {"MessageSystemAttributeNames", system_names}};
    if (settings_.visibility_timeout) request["VisibilityTimeout"] = *settings_.visibility_timeout;
    const Outcome<Json> answer = api_.call("ReceiveMessage", queue, request, wait);
    KOINE_TRY(answer);
    for (const Json& message : json_member(*answer, "Messages")) {
      const std::string_view handle = json_text(message, "ReceiptHandle");
      if (handle.empty()) return refused("a message of {} has no receipt handle", in_quotes(queue));
      fetched_.emplace_back(from_sqs_message(message)).receipt =
          SqsReceipt{std::string(queue), *queue_url, std::string(handle)};
    }
    return {};
  }

  Outcome<void> return_fetched() {
    const std::vector<Delivery> unused(std::move_iterator(fetched_.begin()),
                                       std::move_iterator(fetched_.end()));
    fetched_.clear();
    return show_after(unused, {});
  }

  Outcome<void> show_after(std::span<const Delivery> deliveries, Millis delay) {
    return settle("ChangeMessageVisibility", deliveries,
                  {{"VisibilityTimeout", std::chrono::ceil<std::chrono::seconds>(delay).count()}});
  }

  /// One that has expired does not keep the others from being settled.
  Outcome<void> settle(std::string_view action, std::span<const Delivery> deliveries,
                       const Json& fields) {
    Outcome<void> verdict;
    while (!deliveries.empty()) {
      const auto some = deliveries.first(std::min(deliveries.size(), sqs_batch_count_max));
      Json batch = Json::array();
      for (const Delivery& delivery : some)
        batch.emplace_back(fields)["ReceiptHandle"] = sqs_receipt(delivery).handle;
      const SqsReceipt& first = sqs_receipt(some.front());
      Outcome<void> outcome = call_for_each(action, first.queue, first.queue_url, std::move(batch));
      if (!outcome && outcome.error().kind != Fault::Kind::Expired) return outcome;
      if (!outcome) verdict = outcome;
      deliveries = deliveries.subspan(some.size());
    }
    return verdict;
  }

  /// The action itself for one entry, and its batch form for more.
  Outcome<void> call_for_each(std::string_view action, std::string_view queue,
                              std::string_view queue_url, Json entries) {
    if (entries.size() > 1)
      return api_.call_batch(fmt::format("{}Batch", action), queue, queue_url, std::move(entries));
    entries.front()["QueueUrl"] = queue_url;
    KOINE_TRY(api_.call(action, queue, entries.front()));
    return {};
  }

  /// They may have come from an earlier transport.
  void let_go(std::size_t count) { held_count_ -= std::min(held_count_, count); }

  SqsSettings settings_;
  SqsApi api_;
  std::map<std::string, std::string, std::less<>> queue_urls_;
  std::deque<Delivery> fetched_;
  std::size_t held_count_ = 0;
  bool has_warned_of_headers_ = false;
};

}  // namespace

Outcome<std::unique_ptr<Transport>> open_sqs(const Url& url) {
  Outcome<SqsSettings> settings = read_sqs_settings(url);
  KOINE_TRY(settings);
  Outcome<HttpClient> http = HttpClient::create(settings->http);
  KOINE_TRY(http);
  SqsApi api(std::move(*http));
  KOINE_TRY(api.greet());
  return std::make_unique<SqsTransport>(std::move(*settings), std::move(api));
}

}  // namespace koine::sdk
