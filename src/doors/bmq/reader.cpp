#include "doors/bmq/reader.h"

#include <algorithm>
#include <map>

#include "access/unique.h"
#include "base/log/log.h"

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
    filter_ = spec.filter;
    priority_ = spec.priority;
    return {};
  }

  [[nodiscard]] std::uint32_t id() const { return id_; }
  [[nodiscard]] bool has_taste_of(const ConsumerSpec& spec) const {
    return filter_ == spec.filter && priority_ == spec.priority;
  }
  void set_credit(Credit credit) { subscription_->set_credit(credit); }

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
  Filter filter_;
  std::int32_t priority_ = 0;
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
  const Handled<std::vector<Wish>> wishes = wishes_in(subscriptions);
  KOINE_TRY(wishes);
  if (session_.subscription_count - feeds_.size() + wishes->size() > subscriptions_max) {
    return to_refusal(Error::LimitReached, target_.name);
  }
  if (feeds_.empty() && !wishes->empty()) KOINE_TRY(prepare_group());

  std::map<std::uint32_t, std::shared_ptr<Feed>> old_feeds;
  for (const auto& feed : feeds_) old_feeds.emplace(feed->id(), feed);
  // The old ones go last, because a group or a queue may go with its last consumer.
  std::vector<std::shared_ptr<Feed>> feeds;
  for (const auto& [id, spec] : *wishes) {
    if (auto old = old_feeds.extract(id); old && old.mapped()->has_taste_of(spec)) {
      feeds.push_back(std::move(old.mapped()));
      continue;
    }
    const Answer<void> added =
        feeds.emplace_back(std::make_shared<Feed>(*this, id))->subscribe(spec);
    if (!added) return to_refusal(added.error(), target_.name);
  }
  for (std::size_t index = 0; index < feeds.size(); ++index) {
    feeds[index]->set_credit((*wishes)[index].spec.credit);
  }
  feeds_.swap(feeds);
  return {};
}

Handled<std::vector<Reader::Wish>> Reader::wishes_in(
    std::span<const StreamSubscription> subscriptions) const {
  const auto limit = [](std::int64_t given) -> std::uint64_t { return given < 0 ? 0 : given; };
  std::vector<Wish> wishes;
  for (const auto& [id, expression, consumers] : subscriptions) {
    const Result<Filter> filter = Filter::compile({FilterLanguage::Expression, expression.text});
    if (!filter) {
      return Refusal{Category::InvalidArgument,
                     fmt::format("invalid expression {}: {}", in_quotes(expression.text),
                                 filter.error().message)};
    }
    for (const ConsumerInfo& consumer : consumers) {
      if (consumer.priority == no_priority || !is_listed()) continue;
      const Credit credit{limit(consumer.max_unconfirmed_messages),
                          limit(consumer.max_unconfirmed_bytes)};
      wishes.push_back({id,
                        {.take = {.group = group_, .settle_on_delivery = is_broadcast()},
                         .credit = credit,
                         .priority = consumer.priority,
                         .filter = *filter,
                         .is_strict = true,
                         .is_listener = is_broadcast()}});
    }
  }
  return wishes;
}

Handled<> Reader::prepare_group() {
  HostHandle& handle = *session_.handle;
  // With no subscription, nothing told the reader if another door deleted the queue.
  KOINE_TRY(target_.prepare(handle));
  if (!is_broadcast()) return {};
  Answer<void> made = handle.ensure_group(target_.name, group_, {.durable = false});
  if (made) made = handle.filter_group(target_.name, group_, target_.domain->subscription_of(""));
  if (!made) return to_refusal(made.error(), target_.name);
  return {};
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
