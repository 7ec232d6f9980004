#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include <deque>

#include "access/gate.h"
#include "access/time_search.h"
#include "doors/kafka/commons.h"
#include "doors/kafka/forecast.h"
#include "doors/kafka/refusal.h"

namespace koine::kafka {

/// A request that is not `Done` stays in the input, and is served again from its start.
enum class Outcome : std::uint8_t {
  Done,
  /// Until the host has made progress, or other clients have had their turn.
  Stalled,
  /// Until the link is woken.
  Parked,
};

/// What came of one item of a request. Each figure is -1 if there is none.
struct Verdict {
  ErrorCode error{};
  std::int64_t offset = -1;
  std::int64_t time = -1;
  std::int64_t log_start = -1;
  std::string text;

  [[nodiscard]] std::optional<std::string_view> message() const {
    return text.empty() ? std::nullopt : std::optional<std::string_view>(text);
  }
};

/// Wakes a link once the partitions that it waits on have grown enough between them.
class Growth final : public Watcher {
 public:
  Growth(Link& link, std::size_t& size_wanted) : link_(link), size_wanted_(size_wanted) {}

  bool on_appended(std::size_t size) override {
    size_wanted_ -= std::min(size, size_wanted_);
    if (size_wanted_ == 0) link_.wake();
    return size_wanted_ > 0;
  }
  void on_cancelled() override { link_.wake(); }

 private:
  Link& link_;
  std::size_t& size_wanted_;
};

/// What a request remembers from one serving to the next.
struct Memory {
  TimeSearch search;
  /// Of the items that are done, which must not be done again.
  std::deque<Verdict> verdicts;
  bool was_parked = false;
  std::deque<Growth> watchers;
  std::size_t size_wanted = 0;
  /// Whom a JoinGroup waits for.
  std::string member_id;

  /// Keeps its allocations.
  void clear();
};

/// One serving of one request.
class Call {
 public:
  /// Other clients go first once a connection has done about this many bytes' worth of work.
  static constexpr std::size_t effort_per_turn = 4 * mebibyte;

  Gate& gate;
  Link& link;
  Commons& commons;
  HostHandle& handle;
  Memory& memory;
  Bell& bell;
  Forecast& forecast;
  const RequestHeader& header;
  std::size_t& effort;
  std::size_t items_passed = 0;
  bool has_begun = false;

  [[nodiscard]] std::int16_t version() const { return header.version; }
  [[nodiscard]] Node node() const;

  Handled<LogHandle> open(std::string_view topic, std::optional<Right> right) const;
  /// Fails too if the topic has no such partition.
  Handled<LogHandle> open(std::string_view topic, std::int32_t partition, Right right) const;

  /// Does the request's next item, unless an earlier serving did. `work` gives a
  /// `Handled<Verdict>`. Null if the request must stall.
  template <typename Work>
  const Verdict* decide(Work work) {
    if (items_passed < memory.verdicts.size()) return &memory.verdicts[items_passed++];
    if (!may_go_on()) return nullptr;
    return keep(work());
  }

  /// Decides each partition with `work(topic, partition)`, and adds `show(partition, verdict)` to
  /// `results`. False if the request must stall.
  template <typename Asked, typename Shown, typename Work, typename Show>
  bool decide_each(const Topics<Asked>& topics, Topics<Shown>& results, Work work, Show show) {
    for (const Topic<Asked>& topic : topics) {
      results.push_back({topic.name});
      for (const Asked& partition : topic.partitions) {
        const Verdict* verdict = decide([&] { return work(topic.name, partition); });
        if (verdict == nullptr) return false;
        results.back().partitions.push_back(show(partition, *verdict));
      }
    }
    return true;
  }

  /// Counts one item's effort. After a false, stall: the link has been woken.
  bool may_go_on();
  /// Walks all the queues that the user has a right on.
  void for_each_topic(const std::function<void(std::string_view, const QueueInfo&)>& visit);

  template <typename Response>
  Outcome answer(Response&& response);
  /// Ends the connection: the protocol has no other way to say this.
  Outcome hang_up(std::string_view reason) const;

 private:
  const Verdict* keep(Handled<Verdict> outcome);
};

/// Writes one response. No call on the handle may come between its start and its end, because that
/// would hold back half a frame.
class ResponseFrame {
 public:
  static constexpr std::size_t size_max = 100 * mebibyte;

  ResponseFrame(Link& link, const RequestHeader& request);

  /// Gives its size.
  std::size_t finish();
  void abandon() { link_.out().truncate(start_); }

  Writer write;

 private:
  Link& link_;
  const std::size_t start_;
};

template <typename Response>
Outcome Call::answer(Response&& response) {
  ResponseFrame frame(link, header);
  frame.write(response);
  if (!frame.write.ok()) {
    frame.abandon();
    return hang_up("the answer to its request would be over 100 MiB");
  }
  effort += frame.finish();
  return Outcome::Done;
}

/// Removes the repeats from a list whose every item may have a long answer.
template <typename T, typename Key = std::identity>
void drop_repeats(std::vector<T>& items, Key key = {}) {
  boost::unordered_flat_set<std::decay_t<std::invoke_result_t<Key, const T&>>> seen;
  std::erase_if(items, [&](const T& item) { return !seen.insert(key(item)).second; });
}

}  // namespace koine::kafka
