#include "sdk/stores/memory_idempotency.h"

#include <list>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "envelope/storable_id.h"
#include "sdk/transport/ambient.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

constexpr std::int64_t memory_id_count_usual = 1'000'000;
constexpr std::int64_t memory_id_count_max = 1'000'000'000;

class MemoryIdempotencyStore final : public IdempotencyStore {
 public:
  MemoryIdempotencyStore(std::size_t count_max, Millis keep_for)
      : count_max_(count_max), keep_for_(keep_for) {}

  bool seen(std::string_view id) override {
    const std::scoped_lock lock(mutex_);
    drop_expired();
    return by_id_.contains(envelope::storable_id(id));
  }

  void remember(std::string_view id) override {
    std::string key = envelope::storable_id(id);
    const std::scoped_lock lock(mutex_);
    drop_expired();
    if (by_id_.contains(key)) return;
    if (entries_.size() == count_max_) {
      if (!std::exchange(has_been_full_, true))
        warn("the idempotency store is full at {} ids, and now forgets the oldest", count_max_);
      drop(entries_.begin());
    }
    const Instant expiry = keep_for_ == Millis::zero() ? never : instant_now() + keep_for_;
    const auto added = entries_.insert(entries_.end(), {std::move(key), expiry});
    by_id_.emplace(added->id, added);
  }

  void forget(std::string_view id) override {
    const std::scoped_lock lock(mutex_);
    if (const auto found = by_id_.find(envelope::storable_id(id)); found != by_id_.end())
      drop(found->second);
  }

 private:
  struct Entry {
    std::string id;
    Instant expiry;
  };
  using Place = std::list<Entry>::iterator;

  void drop_expired() {
    const Instant now = instant_now();
    while (!entries_.empty() && entries_.front().expiry <= now) drop(entries_.begin());
  }

  void drop(Place place) {
    by_id_.erase(place->id);
    entries_.erase(place);
  }

  std::size_t count_max_;
  Millis keep_for_;
  std::mutex mutex_;
  /// Oldest first, which is also the order in which they expire.
  std::list<Entry> entries_;
  std::unordered_map<std::string_view, Place> by_id_;
  bool has_been_full_ = false;
};

}  // namespace

Outcome<std::shared_ptr<IdempotencyStore>> open_memory_idempotency_store(const Url& url,
                                                                         Millis keep_for) {
  KOINE_TRY(url.allow_options({"max_ids"}));
  const auto count_max = url.number("max_ids", memory_id_count_max);
  KOINE_TRY(count_max);
  if (*count_max == 0) return refused("the URL's option `max_ids` must be at least 1");
  return std::make_shared<MemoryIdempotencyStore>(count_max->value_or(memory_id_count_usual),
                                                  keep_for);
}

}  // namespace koine::sdk
