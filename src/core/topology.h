#pragma once

#include <set>

#include "core/ageing.h"
#include "core/logs.h"
#include "core/policies.h"
#include "core/retention.h"
#include "core/roster.h"

namespace koine {

/// Creates and deletes queues, groups, exchanges and bindings, with all that follows from that.
class Topology {
 public:
  /// `policies` may be null.
  Topology(const Context& context, Roster& roster, Retention& retention, Logs& logs, Ageing& ageing,
           std::shared_ptr<const Policies> policies, const TokenRule& tokens)
      : context_(context),
        state_(context.state),
        recorder_(context.recorder),
        roster_(roster),
        retention_(retention),
        logs_(logs),
        ageing_(ageing),
        policies_(std::move(policies)),
        tokens_(tokens) {}

  /// Deletes what a restart does not keep.
  void drop_transient();
  /// Gives a recovered queue or exchange what the policies say.
  void apply_policy(Queue& queue) const;
  void apply_policy(Exchange& exchange) const;
  /// They reach a bounded number of queues and exchanges in each `advance`.
  void replace_policies(std::shared_ptr<const Policies> policies);
  [[nodiscard]] bool is_applying_policies() const { return policies_due_from_.has_value(); }
  /// Starts the clocks and limits of a queue whose lanes have been recovered.
  void watch(Queue& queue);

  /// Deletes a bounded number of the queues that have gone unused for too long, or have retired.
  void advance();
  [[nodiscard]] Instant deadline() const {
    return policies_due_from_ ? context_.now.instant : unused_timers_.deadline();
  }

  /// From now on consumers leave because the broker stops, which deletes no durable queue.
  void stop() { stopping_ = true; }

  /// Fails if the queue is exclusive to another client.
  [[nodiscard]] Answer<Queue*> open_queue(std::string_view name, ClientId client) const;
  /// With `keeping` it is made as a log, whose work group waits for a first worker.
  Answer<Queue*> create_queue(std::string_view name, const QueueSpec& spec, ClientId client,
                              const std::optional<Keeping>& keeping = std::nullopt);
  /// A private list. Requires: the name is free.
  Answer<Queue*> create_list(std::string_view name, ListEnd oldest_end);
  /// Creates the queue that `source` sends dead letters to, if that is Koine's to do: its policy's,
  /// or `spare` if it has no exchange for them. False if there is no room for one.
  bool provide_dead_letter_queue(const Queue& source, std::string_view spare);
  /// Requires: the list is private, and the name is free.
  void rename_list(Queue& queue, std::string_view name);
  /// Deletes a private list that is empty, unless somebody waits on it.
  void delete_if_spent(Queue& queue);
  void set_rules(Queue& queue, const QueueRules& rules);
  /// Requires: the queue is no log, and no time is above `duration_max`.
  void set_keeping(Queue& queue, const Keeping& keeping);
  /// Requires: the queue has fewer than `partitions_max`.
  void add_partition(Queue& queue);
  /// Drops the delayed messages that are bound for this queue alone.
  void cancel_delayed(const Queue& queue);
  /// False if the queue has no such ticket.
  bool cancel_delayed(const Queue& queue, Offset ticket);
  /// Requires: the state has it.
  void cancel_delayed(const record::Delayed& delayed, std::string_view destination);
  /// Dead letters that are still on their way out of it are not lost.
  void delete_queue(Queue& queue);
  /// A declaration, a pull or a consumer: it restarts the time that the queue may go unused.
  void mark_used(Queue& queue);
  /// Makes `client` the owner of an exclusive queue that has none.
  void adopt(Queue& queue, ClientId client);
  /// Deletes the client's exclusive queues.
  void disconnect(ClientId client);

  Answer<Group*> create_group(Queue& queue, std::string_view name, const GroupSpec& spec);
  void delete_group(Group& group);
  void set_rules(Group& group, const GroupRules& rules);
  /// Holds for the messages that arrive from now on.
  void filter_group(Group& group, std::span<const Filter> filters, bool is_planned);
  [[nodiscard]] static bool follows_plan(const Queue& queue, std::span<const GroupPlan> plan);
  /// Gives the queue these groups, and deletes those of its last plan that are not among them.
  Answer<void> plan_groups(Queue& queue, std::span<const GroupPlan> plan);
  /// A group that lasts as long as its consumers, and starts with the next message.
  Answer<Group*> create_subscriber(Queue& topic);
  /// A group for one consumer of a log.
  Answer<Group*> create_reader(Queue& log, const LogStart& start);
  /// Settles the ready messages, and gives their number.
  std::uint64_t purge(Group& group);
  /// Removes the consumer, and with it a queue or group that lasts only while it has one.
  void remove_consumer(Consumer& consumer);

  Answer<Exchange*> create_exchange(std::string_view name, const ExchangeSpec& spec);
  void delete_exchange(Exchange& exchange);
  /// The nameless exchange. It exists only once something has been bound to it.
  Exchange& default_exchange();

  /// Adding a binding that exists, or removing one that does not, succeeds.
  Answer<void> bind(Exchange& source, Destination& destination, std::string_view key,
                    const Table& arguments);
  void unbind(Exchange& source, Destination& destination, std::string_view key,
              const Table& arguments);

 private:
  Queue& add_queue(std::string_view name, const QueueSpec& spec,
                   const std::optional<Keeping>& keeping = std::nullopt);
  void find_tokens(Queue& queue) const;
  /// Whether the queue is the second list of another. See `TokenRule`.
  [[nodiscard]] bool holds_tokens(const Queue& queue) const;
  void apply_new_policies();
  /// Follows any change of its rules or its handling.
  void follow_rules(Queue& queue);
  /// Deletes a retired queue, or looks at it again later.
  void finish_retiring(Queue& queue);
  /// False while expired messages are still being taken out.
  bool has_tidied(Queue& queue);
  static void add_sources(const Destination& destination, std::vector<Id>& sources);
  /// Deletes those of these exchanges that are auto-delete and have no binding left.
  void delete_unbound(std::vector<Id> exchanges);

  const Context& context_;
  State& state_;
  Recorder& recorder_;
  Roster& roster_;
  Retention& retention_;
  Logs& logs_;
  Ageing& ageing_;
  std::shared_ptr<const Policies> policies_;
  /// The lowest id of a queue or exchange that has yet to be given new policies.
  std::optional<Id> policies_due_from_;
  const TokenRule& tokens_;
  QueueTimers unused_timers_;
  bool stopping_ = false;
  std::set<std::pair<ClientId, Id>> exclusive_queues_;
};

}  // namespace koine
