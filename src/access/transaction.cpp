#include "access/transaction.h"

#include "core/host.h"

namespace koine {

Transaction::~Transaction() {
  for (const Ledger::Item& item : roll_back()) {
    std::ignore = handle_.settle(item.lease, Settlement::Fail);
  }
}

Answer<void> Transaction::publish(const RawMessage& message, const PublishOptions& options,
                                  bool mandatory) {
  if (message.routing_key.size() > name_size_max) return Error::InvalidName;
  KOINE_TRY(handle_.check_publish(message.exchange));
  KOINE_TRY(add(message, options));
  publishes_.back().mandatory = mandatory;
  return {};
}

Answer<void> Transaction::send(const RawMessage& message, const PublishOptions& options) {
  KOINE_TRY(handle_.peek_destination(message.routing_key));
  KOINE_TRY(add(message, options));
  publishes_.back().is_sent = true;
  return {};
}

Answer<void> Transaction::add(const RawMessage& message, const PublishOptions& options) {
  if (options.ordering_key.size() > name_size_max) return Error::InvalidName;
  std::size_t size = sizeof(Publish) + message.exchange.size() + message.routing_key.size() +
                     message.head.size() + message.body.size() + options.ordering_key.size();
  for (const std::string& key : options.more_keys) size += sizeof(std::string) + key.size();
  if (handle_.uncommitted_size_ + size > size_max) return Error::LimitReached;
  handle_.uncommitted_size_ += size;
  size_ += size;
  publishes_.push_back({message.format,
                        std::string(message.exchange),
                        std::string(message.routing_key),
                        std::string(message.head),
                        std::string(message.body),
                        {options.more_keys.begin(), options.more_keys.end()},
                        std::string(options.ordering_key),
                        false,
                        options});
  publishes_.back().options.more_keys = {};
  publishes_.back().options.ordering_key = {};
  return {};
}

void Transaction::settle(const std::vector<Ledger::Item>& items, Settlement settlement) {
  for (const Ledger::Item& item : items) {
    settlements_.emplace_back(item, settlement);
    if (!item.pulled) ++prefetched_count_;
  }
}

Answer<void> Transaction::commit(const OnPublished& on_published) {
  // Each queue that a message enters costs time and a record, and a commit cannot be sliced.
  constexpr std::size_t targets_max = 1'000'000;
  constexpr std::size_t target_size_max = 2 * varint_size_max;
  std::size_t targets = 0;
  for (const Publish& publish : publishes_) {
    targets += handle_.host_.publisher().count_targets(publish.message(), publish.more_keys);
    if (targets > targets_max) return Error::LimitReached;
    // Its settlements must not hold without it.
    if (handle_.host_.publisher().has_violation(publish.message(), publish.more_keys,
                                                &handle_.party_))
      return Error::InvalidMessage;
  }
  if (size_ > 0) KOINE_TRY(handle_.admit(size_ + (targets * target_size_max)));
  for (const Publish& publish : publishes_) {
    // An exchange or a queue that has gone since routes nowhere.
    const Answer<PublishReceipt> receipt = carry_out(publish);
    if (on_published) on_published(publish, receipt ? *receipt : PublishReceipt{});
  }
  drop_publishes();
  prefetched_count_ = 0;
  for (const auto& [item, settlement] : std::exchange(settlements_, {})) {
    std::ignore = handle_.settle(item.lease, settlement);
  }
  handle_.hold_for_settlements();
  return {};
}

Answer<PublishReceipt> Transaction::carry_out(const Publish& publish) {
  PublishOptions options = publish.options;
  options.more_keys = publish.more_keys;
  options.ordering_key = publish.ordering_key;
  options.may_wait = false;
  if (publish.counts_from) {
    const Millis elapsed = std::max(Millis(0), handle_.wall_time() - *publish.counts_from);
    const Millis waited = std::min(elapsed, options.delay);
    options.delay -= waited;
    if (options.time_to_live) *options.time_to_live -= elapsed - waited;
  }
  if (!publish.is_sent) return handle_.publish_admitted(publish.message(), options);
  Queue* queue = handle_.host_.state().find_queue(publish.routing_key);
  if (queue == nullptr) return Error::QueueNotFound;
  const Answer<PublishReceipt> receipt =
      handle_.host_.publisher().send(*queue, publish.message(), options, &handle_.party_);
  if (receipt) handle_.hold(receipt->barrier);
  return receipt;
}

std::vector<Ledger::Item> Transaction::roll_back() {
  drop_publishes();
  prefetched_count_ = 0;
  std::vector<Ledger::Item> items;
  for (const auto& [item, settlement] : std::exchange(settlements_, {})) items.push_back(item);
  return items;
}

void Transaction::drop_publishes() {
  publishes_.clear();
  handle_.uncommitted_size_ -= std::exchange(size_, 0);
}

}  // namespace koine
