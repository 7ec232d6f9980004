#include <condition_variable>
#include <map>
#include <mutex>

#include "sdk/memory/open.h"
#include "sdk/transport/ambient.h"

namespace koine::sdk {
namespace {

constexpr std::size_t memory_queue_length_max = 1'000'000;

/// When it falls due, and then the order in which it was sent.
using Place = std::pair<Instant, std::uint64_t>;
using MemoryQueue = std::map<Place, Parcel>;

/// All the queues of the process, by the URL's host and then their name.
struct MemoryBroker {
  std::mutex mutex;
  std::condition_variable changed;
  std::map<std::pair<std::string, std::string>, MemoryQueue> queues;
  std::uint64_t sent_count = 0;
};

class MemoryTransport final : public Transport {
 public:
  MemoryTransport(std::shared_ptr<MemoryBroker> broker, std::string space)
      : broker_(std::move(broker)), space_(std::move(space)) {}

  ~MemoryTransport() override {
    const std::scoped_lock lock(broker_->mutex);
    if (source_ != nullptr) source_->merge(unsettled_);
    broker_->changed.notify_all();
  }

  Traits traits() const override { return {.binding = Binding::Memory}; }

  Outcome<void> send_checked(std::string_view queue, std::span<const Parcel> parcels) override {
    const std::scoped_lock lock(broker_->mutex);
    MemoryQueue& target = find(queue);
    if (target.size() + parcels.size() > memory_queue_length_max) {
      return refused("a queue in memory holds no more than {} messages", memory_queue_length_max);
    }
    for (const Parcel& parcel : parcels) {
      target.emplace(Place(instant_now() + parcel.delay, ++broker_->sent_count), parcel)
          .first->second.delay = {};
    }
    broker_->changed.notify_all();
    return {};
  }

  Outcome<std::optional<Delivery>> receive(std::string_view queue, Millis wait,
                                           std::size_t) override {
    const Instant deadline = instant_now() + wait;
    std::unique_lock lock(broker_->mutex);
    source_ = &find(queue);
    const auto next_due = [this] {
      return source_->empty() ? never : source_->begin()->first.first;
    };
    while (next_due() > instant_now()) {
      if (instant_now() >= deadline) return std::nullopt;
      broker_->changed.wait_until(lock, std::min(deadline, next_due()));
    }
    const auto& [place, parcel] = *unsettled_.insert(source_->extract(source_->begin())).position;
    return Delivery{.parcel = parcel, .receipt = place};
  }

  Outcome<void> acknowledge(std::span<const Delivery> deliveries) override {
    for (const Delivery& delivery : deliveries)
      unsettled_.erase(std::any_cast<Place>(delivery.receipt));
    return {};
  }

  Outcome<void> give_back(const Delivery& delivery) override {
    const std::scoped_lock lock(broker_->mutex);
    source_->insert(unsettled_.extract(std::any_cast<Place>(delivery.receipt)));
    broker_->changed.notify_all();
    return {};
  }

 private:
  MemoryQueue& find(std::string_view queue) {
    return broker_->queues[{space_, std::string(queue)}];
  }

  std::shared_ptr<MemoryBroker> broker_;
  std::string space_;
  MemoryQueue* source_ = nullptr;
  MemoryQueue unsettled_;
};

}  // namespace

Outcome<std::unique_ptr<Transport>> open_memory(const Url& url) {
  static const auto broker = std::make_shared<MemoryBroker>();
  KOINE_TRY(url.allow_options({}));
  return std::make_unique<MemoryTransport>(broker, url.hosts.front().host);
}

}  // namespace koine::sdk
