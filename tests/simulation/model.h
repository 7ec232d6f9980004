#pragma once

#include <optional>

#include "core/consumer.h"
#include "core/queue.h"
#include "simulation/history.h"

namespace koine::test {

/// A message whose bytes all follow from these few fields.
struct Letter {
  MessageId id = 0;
  std::string exchange;
  std::string key;
  std::size_t body_size = 0;
  std::string ordering_key;
  std::optional<std::uint32_t> partition;

  /// The start of the body, by which it can be found on a disk.
  [[nodiscard]] std::string mark() const;
  [[nodiscard]] std::string head() const;
  [[nodiscard]] std::string body() const;
};

/// What a host should do, with none of its cleverness. It is told of each request that the host
/// took, and checks each delivery. Every change gives the version that its answer promises.
class Model {
 public:
  using Version = History::Version;

  static constexpr const char* fanout = "fanout";
  static constexpr const char* direct = "direct";
  /// The `TakeSpec::taker` of a pull by place.
  static constexpr std::uint64_t asks_for_deferred = UINT64_MAX;

  explicit Model(const Now& now) : now_(now) {}

  [[nodiscard]] const Contents& contents() const { return history_.present(); }
  [[nodiscard]] History& history() { return history_; }
  [[nodiscard]] const Letter& letter(MessageId id) const { return letters_.at(id); }
  [[nodiscard]] std::vector<Place> ready(const std::string& queue, const std::string& group) const;
  /// Those that are not leased.
  [[nodiscard]] std::vector<Place> deferred(const std::string& queue,
                                            const std::string& group) const;
  /// Counted once for each copy.
  [[nodiscard]] std::size_t held_size() const;

  Version add_queue(const koine::Queue& made);
  Version remove_queue(const std::string& queue);
  Version add_group(const Group& made, GroupStart start);
  Version remove_group(const std::string& queue, const std::string& group);
  Version bind(const Contents::Binding& binding);
  Version unbind(const Contents::Binding& binding);
  Version purge(const std::string& queue, bool takes_leased);
  Version set_note(const std::string& queue, const std::string& name, const std::string& value);
  Version schedule(const std::string& queue, Offset ticket);
  Version cancel(const std::string& queue, Offset ticket);
  /// False if the lease has ended.
  bool amend(const LeaseToken& lease, const Table& headers);
  /// Checks that `element` is the body of a message that is ready there, and takes it.
  Version pop(Place place, ByteView element);

  [[nodiscard]] std::vector<std::string> route(const Letter& letter) const;
  Version publish(const Letter& letter);
  /// Nothing if the queue would take a message with that identity.
  [[nodiscard]] std::optional<MessageId> first_copy(const std::string& queue, char identity,
                                                    WallTime now) const;
  /// The letter's key is the queue, which drops repeats of the identity until then.
  Version publish_once(const Letter& letter, char identity, WallTime until);
  /// Checks that a message is ready there, and moves it to the end of another queue.
  void redrive(Place place, const std::string& destination);
  [[nodiscard]] bool is_keyed(const std::string& queue) const;
  /// Whether it must wait for a lease that someone other than `taker` has on its ordering key.
  [[nodiscard]] bool is_blocked(Place place, std::uint64_t taker) const;
  /// Checks that this is the very message that is due.
  Version deliver(const Delivery& delivery, const TakeSpec& spec, const Filter& filter,
                  Instant now);
  /// The delivery has left the broker.
  void mark_seen(const LeaseToken& lease) { seen_.insert({lease.lane, lease.offset}); }
  [[nodiscard]] bool is_stale(const LeaseToken& lease) const;
  Version settle(const LeaseToken& lease, Settlement settlement);
  /// False if the lease has ended.
  bool renew(const LeaseToken& lease, Instant deadline);
  void expire_leases(Instant now);

  // By offset: model_offsets.cpp.
  /// `grown` has one partition more than the model knows of.
  Version add_partition(const koine::Queue& grown);
  Version accept(const std::string& queue, Id lane, Run run);
  Version rewind(const std::string& queue, const std::string& group, std::uint32_t partition,
                 Offset from);
  /// Ends the leases that `taker` has, or only that of `place`.
  void release(std::uint64_t taker, std::optional<Place> place);
  [[nodiscard]] std::vector<Place> leased_to(std::uint64_t taker) const;
  /// What showing the message to a client promises.
  [[nodiscard]] Version version_of(const std::string& queue, MessageId id) const;

  // By time: model_ageing.cpp.
  Version set_keeping(const koine::Queue& changed, const Keeping& keeping);
  Version set_expiry(const std::string& queue, const std::string& group,
                     std::optional<WallTime> expiry);
  /// The group has been given a consumer, or been pulled from.
  void mark_worked(const std::string& queue, const std::string& group);
  /// The copies that the queue's groups may give up by now, with nobody settling them.
  [[nodiscard]] std::vector<Place> overdue(const std::string& queue) const;
  /// These two check what the host has just let go, and count it.
  std::size_t account_for_ageing(const State& state);
  std::size_t account_for_expiries(const State& state);

  /// From now on the host may report the message as lost.
  void mark_damaged(MessageId id) { damaged_.insert(id); }
  /// The host finds out only when the lease has ended.
  [[nodiscard]] bool may_be_lost_while_leased(Place place) const {
    return is_leased(place) && damaged_.contains(contents().held.at(place));
  }
  /// Finds the copies that the host has just given up as damaged, in `count` reports.
  void account_for_losses(const State& state, std::uint64_t count);

  void recover(State& state, WallTime now);

  /// What was last put into a private list, by the list's id and the offset.
  std::map<Place, Letter> list_letters;

 private:
  struct Lease {
    std::uint32_t delivery = 0;
    bool is_live = false;
    Instant deadline = never;
    std::uint64_t taker = 0;
  };

  Version append(const std::string& queue, MessageId id, std::optional<std::uint32_t> named);
  std::uint32_t choose_partition(const Contents::Queue& queue, MessageId id);
  void add_overdue(const Contents::Queue& queue, std::uint32_t partition,
                   std::vector<Place>& places) const;
  Version change(const std::string& queue, History::Change change);
  Version drop(Place place);
  /// Null if the lane has gone.
  [[nodiscard]] const std::string* queue_of(Id lane) const;
  [[nodiscard]] bool is_leased(Place place) const;
  [[nodiscard]] bool is_out_of_line(Place place) const;
  [[nodiscard]] bool takes(const Filter& filter, MessageId id) const;
  void check_order(Place place, const Filter& filter, bool is_redelivery) const;
  void check_key_order(Place place, std::uint64_t taker) const;
  [[nodiscard]] const std::string& key_at(Place place) const;

  const Now& now_;
  History history_;
  std::map<MessageId, Letter> letters_;
  /// The version that stored each message, if any queue keeps it.
  std::map<MessageId, Version> stored_in_;
  std::set<MessageId> damaged_;
  std::set<Place> seen_;
  /// These come again as if for the first time.
  std::set<Place> rewound_;
  /// By queue, partition and offset.
  std::map<std::tuple<Id, std::uint32_t, Offset>, WallTime> arrivals_;
  /// The queues that each message has been redriven to.
  std::set<std::pair<MessageId, std::string>> redriven_;
  // No restart keeps these.
  std::map<Place, Lease> leases_;
  std::map<Id, std::size_t> next_partition_;
};

}  // namespace koine::test
