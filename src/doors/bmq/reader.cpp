#include "doors/bmq/reader.h"

#include <algorithm>

#include "base/log.h"

namespace koine::bmq {

/// The consumer of one subscription.
class Reader::Feed final : public Sink {
 public:
  Feed(Reader& reader, std::uint32_t id) : reader_(reader), id_(id) {
    ++reader_.session_.subscription_count;
  }
  Feed(const Feed&) = delete;
  Feed& operator=(const Feed&) = delete;
  ~Feed() override { --reader_.session_.subscription_count; }

  Answer<void> subscribe(const ConsumerSpec& spec) {
    auto subscription = reader_.session_.handle->subscribe(reader_.target_.name, spec, *this);
    KOINE_TRY(subscription);
    subscription_ = std::move(*subscription);
    return {};
  }

  bool is_ready() override { return true; }

  bool deliver(const Delivery& delivery) override {
    reader_.push(id_, delivery);
    return true;
  }

  void on_cancelled() override {
    reader_.session_.has_lost_a_queue = true;
    reader_.session_.link.wake();
  }

 private:
  Reader& reader_;
  const std::uint32_t id_;
  std::unique_ptr<Subscription> subscription_;
};

Reader::Reader(Session& session, const Target& target, std::uint32_t queue_id, std::string app_id)
    : session_(session),
      target_(target),
      queue_id_(queue_id),
      group_(is_broadcast() ? unique_name("listener-") : std::move(app_id)) {
  if (is_listed()) return;
  log::warning("{} reads {} as app {}, which the domain does not list, so it will get nothing",
               session_.link.peer(), in_quotes(target_.name), in_quotes(group_));
}

Reader::~Reader() { leave(Settlement::Fail); }

bool Reader::is_listed() const {
  const Domain& domain = *target_.domain;
  return domain.mode != Mode::FanOut || std::ranges::count(domain.app_ids, group_) > 0;
}

Handled<> Reader::configure(std::span<const StreamSubscription> subscriptions) {
  // The old ones go last, because a group or a queue may go with its last consumer.
  std::vector<std::unique_ptr<Feed>> feeds;
  for (const auto& [id, expression, consumers] : subscriptions) {
    const Result<Filter> filter = Filter::compile({FilterLanguage::Expression, expression.text});
    if (!filter) {
      return Refusal{Category::InvalidArgument,
                     fmt::format("invalid expression {}: {}", in_quotes(expression.text),
                                 filter.error().message)};
    }
    for (const ConsumerInfo& consumer : consumers) {
      if (consumer.priority == no_priority || !is_listed()) continue;
      const Answer<void> added = add_feed(feeds, id, *filter, consumer);
      if (!added) return to_refusal(added.error(), target_.name);
    }
  }
  feeds_.swap(feeds);
  return {};
}

Answer<void> Reader::add_feed(std::vector<std::unique_ptr<Feed>>& feeds, std::uint32_t id,
                              const Filter& filter, const ConsumerInfo& consumer) {
  if (session_.subscription_count - feeds_.size() >= subscriptions_max) return Error::LimitReached;
  if (is_broadcast() && feeds.empty()) {
    HostHandle& handle = *session_.handle;
    KOINE_TRY(handle.ensure_group(target_.name, group_, {.durable = false}));
    KOINE_TRY(handle.filter_group(target_.name, group_, target_.domain->subscription_of("")));
  }
  const auto limit = [](std::int64_t given) -> std::uint64_t { return given < 0 ? 0 : given; };
  feeds.push_back(std::make_unique<Feed>(*this, id));
  return feeds.back()->subscribe(
      {.take = {.group = group_, .settle_on_delivery = is_broadcast()},
       .credit = {limit(consumer.max_unconfirmed_messages), limit(consumer.max_unconfirmed_bytes)},
       .priority = consumer.priority,
       .filter = filter,
       .is_strict = true,
       .is_listener = is_broadcast()});
}

void Reader::push(std::uint32_t subscription_id, const Delivery& delivery) {
  const LeaseToken& lease = delivery.lease;
  Guid guid = delivery.message.format == Format::Bmq ? load_guid(delivery.message.head)
                                                     : derive_guid(lease.lane, lease.offset);
  // A producer may use a GUID twice, and each message must still be confirmed by itself.
  for (std::uint64_t salt = 0; !is_broadcast() && !unconfirmed_.try_emplace(guid, lease).second;
       ++salt) {
    guid = derive_guid(lease.lane ^ salt << 40, lease.offset);
  }
  session_.outlet.send({queue_id_, guid, subscription_id}, delivery);
}

void Reader::confirm(const Guid& guid) {
  const auto found = unconfirmed_.find(guid);
  if (found == unconfirmed_.end()) return;
  // It is stale if the message has expired or been purged.
  std::ignore = session_.handle->settle(found->second, Settlement::Accept);
  unconfirmed_.erase(found);
}

void Reader::leave(Settlement settlement) {
  feeds_.clear();
  std::vector<LeaseToken> leases;
  leases.reserve(unconfirmed_.size());
  for (const auto& [guid, lease] : unconfirmed_) leases.push_back(lease);
  unconfirmed_.clear();
  // In order they join up into runs, and those that are out of attempts die in order.
  std::ranges::sort(leases, {}, &LeaseToken::offset);
  for (const LeaseToken& lease : leases) std::ignore = session_.handle->settle(lease, settlement);
}

}  // namespace koine::bmq
