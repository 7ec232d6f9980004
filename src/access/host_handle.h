#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>

#include "access/arguments.h"
#include "access/rights.h"
#include "access/subscription.h"
#include "core/error.h"
#include "core/party.h"
#include "core/publishing.h"
#include "core/redrive_types.h"
#include "message/codec.h"

namespace koine {

class Host;
struct Destination;
struct Exchange;
struct Queue;

struct QueueInfo {
  /// Valid until the next call on the handle.
  const QueueSpec* spec = nullptr;
  /// Of the work group; of a log, all that it retains.
  std::uint64_t ready_count = 0;
  std::size_t consumer_count = 0;
  /// Differs from that of any earlier queue of its name.
  Id id = 0;
  /// Of the work group.
  std::uint64_t leased_count = 0;
  /// Those that were sent straight to it.
  std::uint64_t delayed_count = 0;
  /// Valid until the next call on the handle.
  const std::map<std::string, std::string, std::less<>>* notes = nullptr;
};

enum class PurgeScope : std::uint8_t {
  Ready,
  /// Leased and delayed messages too.
  Everything,
};

struct DeleteConditions {
  bool if_unused = false;
  bool if_empty = false;
};

struct BindingSpec {
  std::string_view exchange;
  /// The name of a queue, or of an exchange.
  std::string_view destination;
  bool to_exchange = false;
  std::string_view key;
  Table arguments;
};

enum class Sync : std::uint8_t {
  /// Output waits until what it depends on is durable.
  Always,
  /// Nothing waits, so a crash can lose what was confirmed. Batches are committed on a timer.
  Interval,
};

/// A door's only way to a host, for one connection. Every call takes effect at once, and holds
/// what the door writes to its link afterwards until that effect is durable. So a door just
/// answers, and no answer can leave early.
///
/// Every right is checked here, before anything is looked up; docs/security.md has the table.
/// Only to find out whether a queue or an exchange exists, or how it is bound, takes none.
/// A call that creates something may fail with `Busy` or `DiskFull`; the door then stalls.
/// Destroy subscriptions and ledgers first. The client's exclusive queues go with the handle.
class HostHandle {
 public:
  HostHandle(Host& host, Link& link, std::string user, Rights rights, Sync sync,
             QueueType default_type = QueueType::Classic);
  HostHandle(const HostHandle&) = delete;
  HostHandle& operator=(const HostHandle&) = delete;
  ~HostHandle();

  [[nodiscard]] const std::string& host_name() const;
  [[nodiscard]] const std::string& user() const { return party_.user; }
  /// What the client calls itself, for operators.
  void set_client_name(std::string_view name);
  /// Which right was lacking, and on what, when a call last failed with `AccessDenied`.
  [[nodiscard]] const std::string& last_denial() const { return last_denial_; }
  /// The neutral form of a message from any door.
  [[nodiscard]] Message decode(const RawMessage& message) const;
  /// The same, with the headers that the broker adds.
  [[nodiscard]] Message decode(const Delivery& delivery) const;
  [[nodiscard]] ClientId client() const { return party_.id; }
  [[nodiscard]] WallTime wall_time() const;
  [[nodiscard]] Instant instant() const;
  /// That of every lease that has not gone stale.
  [[nodiscard]] Epoch epoch() const;
  /// For `default_queue_type`.
  [[nodiscard]] QueueType default_type() const { return default_type_; }

  /// These two fail as creating it would for lack of a right, even if it exists.
  Answer<void> check_declare_queue(std::string_view name, const QueueSpec& spec);
  Answer<void> check_declare_exchange(std::string_view name, const ExchangeSpec& spec);

  /// Counts as a use of the queue.
  Answer<QueueInfo> find_queue(std::string_view name);
  /// Holds nothing, so its count is only a hint, such as may accompany a delivery.
  Answer<QueueInfo> peek_queue(std::string_view name);
  /// The same for a sender, to whom another connection's exclusive queue is open.
  Answer<QueueInfo> peek_destination(std::string_view name);
  /// Comes before a request's calls of `set_note` and `set_rules`, which never wait.
  Answer<void> admit_queue_change(std::string_view name);
  /// Takes over an exclusive queue whose owner has gone.
  Answer<void> adopt_queue(std::string_view name);
  Answer<QueueInfo> create_queue(std::string_view name, const QueueSpec& spec);
  /// Creates the queue unless there is one, whoever's it is, for doors that make queues on use.
  /// Gives the kind of the queue that is there.
  Answer<QueueKind> ensure_queue(std::string_view name, const QueueSpec& spec);
  /// These two give the number of ready messages that went.
  Answer<std::uint64_t> delete_queue(std::string_view name, DeleteConditions conditions = {});
  Answer<std::uint64_t> purge_queue(std::string_view name, PurgeScope scope = PurgeScope::Ready);
  /// Keeps something for a door, for as long as the queue lasts. No value removes it.
  Answer<void> set_note(std::string_view queue, std::string_view name,
                        std::optional<std::string_view> value);
  /// Replaces the rules that the queue was declared with. A queue that they send dead letters
  /// straight to becomes durable. `QueueInUse` if dead letters that wait would have nowhere to go.
  Answer<void> set_rules(std::string_view name, const QueueRules& rules);
  /// For the queues that the user has any right on, other than private lists. `visit` must not call
  /// back into the host.
  void for_each_queue(const std::function<void(std::string_view name, const QueueInfo&)>& visit);
  /// Fails as taking from the queue would for lack of a right.
  Answer<void> check_read(std::string_view queue) { return require_on_queue(Right::Read, queue); }
  /// The same question, with nothing logged.
  [[nodiscard]] bool may_read(std::string_view queue) { return rights_.allow(Right::Read, queue); }
  /// For looking at a queue's settings.
  Answer<void> check_any_right(std::string_view queue);

  // See `Redrives`. These need the right to read the source, and a task stops at a message whose
  // destination the user may not write.

  Answer<RedriveInfo> start_redrive(std::string_view source, const RedriveSpec& spec);
  /// Nothing if no such task is running.
  Answer<std::optional<RedriveInfo>> cancel_redrive(std::string_view source, std::uint64_t id);
  /// The latest first.
  Answer<std::vector<RedriveInfo>> redrives_of(std::string_view source);

  /// Succeeds if the group is there already. Asking for a durable one takes away any expiry.
  Answer<void> ensure_group(std::string_view queue, std::string_view name, const GroupSpec& spec);
  /// Makes `filter` the only one of a group that a client made. It cannot change while the group
  /// has consumers.
  Answer<void> filter_group(std::string_view queue, std::string_view name, const Filter& filter);
  /// Gives the queue these groups, and deletes those of its last plan that are not among them.
  /// Needs no right, and costs little, if nothing changes.
  Answer<void> plan_groups(std::string_view name, std::span<const GroupPlan> plan);
  Answer<void> delete_group(std::string_view queue, std::string_view name);
  /// The first, among those that the user may read, that has a note of that name.
  [[nodiscard]] std::optional<std::string> queue_with_note(std::string_view name);

  /// The spec is valid until the next call on the handle.
  Answer<const ExchangeSpec*> find_exchange(std::string_view name);
  Answer<void> create_exchange(std::string_view name, const ExchangeSpec& spec);
  Answer<void> delete_exchange(std::string_view name, DeleteConditions conditions = {});
  /// The source may be the default exchange.
  Answer<void> bind(const BindingSpec& binding);
  Answer<void> unbind(const BindingSpec& binding);
  void for_each_binding(std::string_view exchange,
                        const std::function<void(const BindingSpec&)>& visit) const;

  /// Fails as publishing to `exchange` would.
  Answer<void> check_publish(std::string_view exchange);
  Answer<PublishReceipt> publish(const RawMessage& message, const PublishOptions& options = {});
  /// Straight to one queue, for a door that knows no exchanges. Needs the right to write its name.
  Answer<PublishReceipt> send(std::string_view name, const RawMessage& message,
                              const PublishOptions& options = {});

  /// Drops a delayed message that was sent there. False if it has no such ticket.
  Answer<bool> cancel_delayed(std::string_view name, Offset ticket);

  /// A consumer of a log or a topic that names no group gets one of its own.
  /// Requires: `sink` outlives the subscription.
  Answer<std::unique_ptr<Subscription>> subscribe(std::string_view queue, const ConsumerSpec& spec,
                                                  Sink& sink);
  /// Subscribes to a new queue that lasts as long as the subscription, for replies. It needs no
  /// rights: the client can neither choose its name's end nor do anything else with it.
  Answer<std::unique_ptr<Subscription>> subscribe_to_replies(std::string_view queue, Sink& sink);
  /// Offers one message to `sink.deliver` now. False if none is ready.
  Answer<bool> pull(std::string_view queue, const TakeSpec& spec, Sink& sink);
  /// See `TakeSpec::taker`.
  [[nodiscard]] std::uint64_t new_taker();
  /// Puts `waiter` in line for the work group. Requires: it outlives the subscription.
  Answer<std::unique_ptr<Subscription>> wait(std::string_view queue, Waiter& waiter);
  /// A sink that was not ready may be so now.
  void resume_deliveries();

  /// Holds nothing: most protocols do not answer a settlement. One that does calls
  /// `hold_for_settlements` before it answers.
  Answer<void> settle(const LeaseToken& lease, Settlement settlement);
  void hold_for_settlements() { hold(settlement_barrier_); }
  [[nodiscard]] bool is_live(const LeaseToken& lease) const;
  /// Gives a lease that has not ended this long from now.
  Answer<void> renew(const LeaseToken& lease, Duration duration);
  /// See `Leases::amend`. The settlement that follows it is what waits for it.
  Answer<void> amend(const LeaseToken& lease, const Table& headers);
  /// For a token that came from a client, and so may name any queue.
  [[nodiscard]] bool lane_belongs_to(std::string_view queue, const LeaseToken& lease) const;

 private:
  friend class GroupHandle;
  friend class KeyHandle;
  friend class ListHandle;
  friend class LogHandle;
  friend class OperatorHandle;
  friend class Subscription;
  friend class Transaction;

  struct BindingEnds {
    Exchange* source = nullptr;
    Destination* destination = nullptr;
    bool is_kept = false;
  };

  Answer<void> require_on_queue(Right right, std::string_view name);
  Answer<void> require_on_exchange(Right right, std::string_view name);
  Error deny(Right right, std::string_view kind, std::string_view name);
  Answer<void> admit(std::size_t size);
  Answer<PublishReceipt> publish_admitted(const RawMessage& message, const PublishOptions& options);
  Answer<void> write_note(const Queue& queue, std::string_view name,
                          std::optional<std::string_view> value);
  Answer<Queue*> open_queue(std::string_view name);
  Answer<Group*> open_group(std::string_view queue, std::string_view name);
  Answer<std::unique_ptr<Subscription>> add_consumer(Group& group, const ConsumerSpec& spec,
                                                     Sink& sink);
  Answer<std::unique_ptr<Subscription>> add_waiter(Group& group, Waiter& waiter);
  Answer<BindingEnds> open_ends(const BindingSpec& binding);
  void hold(Barrier barrier);
  void hold_for_all();
  void hold_for(const Queue& queue);

  Host& host_;
  Link& link_;
  Party party_;
  Rights rights_;
  std::string last_denial_;
  std::size_t denial_count_ = 0;
  Instant denials_counted_until_;
  const Sync sync_;
  const QueueType default_type_;

  List<Subscription, InHandle> subscriptions_;
  bool has_paused_ = false;
  Barrier settlement_barrier_ = 0;
  std::size_t uncommitted_size_ = 0;
};

}  // namespace koine
