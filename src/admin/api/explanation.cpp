#include "admin/api/explanation.h"

#include <fmt/format.h>

#include <set>

#include "admin/api/words.h"
#include "admin/calls/depth.h"
#include "base/text.h"

namespace koine::admin::api {

namespace {

/// A consumer that has done nothing for less than this is only busy.
constexpr Millis patience = std::chrono::seconds(5);
constexpr Millis long_hold = std::chrono::minutes(1);

class Explainer {
 public:
  Explainer(const Finding& finding, const Queue& queue, WallTime now)
      : it_(finding), queue_(queue), now_(now) {}

  [[nodiscard]] Explanation explain() const {
    using enum Severity;
    switch (it_.cause) {
      case Cause::DiskFull:
        return {
            "disk_full", Stuck, "Publishers are blocked, because the broker's disk is full.",
            "Free some space, or consume or purge a backlog. Publishing goes on by itself then."};
      case Cause::PublishersBlocked: return publishers_blocked();
      case Cause::Dropping: return dropping();
      case Cause::InvalidMessages:
        return {"invalid_messages", Waiting,
                fmt::format("The queue's schema has kept out {}, the latest because {}.",
                            counted(it_.count), it_.detail),
                "Mend the publisher, or the schema in the queue's policy."};
      case Cause::DeadLettersBlocked: return dead_letters_blocked();
      case Cause::NoConsumer: return no_consumer();
      case Cause::IdleGroup: return idle_group();
      case Cause::PrefetchFull: return prefetch_full();
      case Cause::NoCredit: return no_credit();
      case Cause::NotReading: return not_reading();
      case Cause::Resting: return resting();
      case Cause::NoFilterMatches: return no_filter_matches();
      case Cause::StrictPriority: return strict_priority();
      case Cause::SingleActive: return single_active();
      case Cause::KeyBlocked: return key_blocked();
      case Cause::Unsettled: return unsettled();
      case Cause::BackingOff: return backing_off();
      case Cause::Delayed:
        return {"delayed", Waiting,
                fmt::format("{}{} delayed. The next is due {}.", it_.out_of > 0 ? "At least " : "",
                            are(it_.count), until()),
                "Wait, or cancel one with `koine cancel`."};
      case Cause::Deferred:
        return {
            "deferred", Waiting,
            fmt::format("{} deferred{}, and only a receiver that asks by sequence number gets one.",
                        are(it_.count), in_group()),
            "Receive them by sequence number, or delete them."};
      case Cause::Pulled: return pulled();
      case Cause::NoSubscription:
        return {"no_subscription", Waiting,
                "This topic has no subscription, so it keeps nothing that is sent to it.",
                "Subscribe first, or create a group."};
      case Cause::Flowing:
        return {"flowing", Fine, fmt::format("{}, and a consumer has room for more.", ready()), ""};
      case Cause::Empty: return empty();
    }
    KOINE_UNREACHABLE();
  }

 private:
  static std::string are(std::uint64_t count) {
    return counted(count) + (count == 1 ? " is" : " are");
  }

  [[nodiscard]] std::string in_group() const {
    return it_.group == nullptr || it_.group->name.empty()
               ? ""
               : " in group " + in_quotes(it_.group->name);
  }
  [[nodiscard]] std::string ready() const {
    return fmt::format("{} ready{}", are(it_.count), in_group());
  }
  /// For a count that comes from a sample.
  [[nodiscard]] std::string some() const {
    const bool is_partial = it_.out_of > 0 && it_.out_of < it_.group->ready_count();
    return fmt::format("{}{}{}", is_partial ? "at least " : "", counted(it_.count), in_group());
  }
  [[nodiscard]] Millis time_since() const { return now_ - it_.since.value_or(now_); }
  [[nodiscard]] std::string age() const { return spoken(time_since()); }
  [[nodiscard]] std::string until() const { return spoken(it_.until.value_or(now_), now_); }
  [[nodiscard]] Severity by_age() const {
    return time_since() >= patience ? Severity::Stuck : Severity::Waiting;
  }
  /// For a consumer that holds nothing, and so is no trouble while others are being served.
  [[nodiscard]] Severity by_standstill() const {
    return now_ - it_.group->last_moved_at >= patience ? by_age() : Severity::Waiting;
  }

  [[nodiscard]] std::string who() const {
    const Party* party = it_.party;
    if (party == nullptr)
      return it_.cause == Cause::Pulled ? fmt::format("a client of the {} door", it_.detail)
                                        : "a client that has since disconnected";
    return spoken({party->door, party->address, party->user, party->name,
                   it_.consumer != nullptr ? std::string_view(it_.consumer->spec.name) : ""});
  }
  [[nodiscard]] std::string others() const {
    return it_.other_count == 0
               ? ""
               : fmt::format(" The same goes for {}.", counted(it_.other_count, "other consumer"));
  }

  [[nodiscard]] Explanation no_consumer() const {
    if (main_group_of(queue_) == nullptr) {
      return {
          "no_consumer", Severity::Waiting,
          fmt::format("{} kept for a first consumer of the queue itself, which so far is used "
                      "only through its named groups.",
                      are(it_.count)),
          "If one is due, start it. Otherwise what all the groups have settled goes after a day."};
    }
    return {"no_consumer", Severity::Stuck,
            fmt::format("{}, and there is no consumer. {}", ready(),
                        it_.since ? fmt::format("The last, on the {} door, was seen {} ago.",
                                                it_.detail, age())
                                  : "None has come since the broker started."),
            "Start a consumer. If one is running, check that it uses this queue and this virtual "
            "host."};
  }

  [[nodiscard]] Explanation dropping() const {
    return {"dropping", Severity::Waiting,
            fmt::format("The queue is at its {} of {}, so each new message pushes out the oldest.",
                        it_.detail, fmt::group_digits(it_.out_of)),
            "Consume faster or raise the limit. To refuse new messages instead, set overflow to "
            "reject-publish."};
  }

  [[nodiscard]] Explanation no_credit() const {
    return {"no_credit", by_standstill(),
            fmt::format("{}, but {} has no credit: it has asked for no message for {}.{}", ready(),
                        who(), age(), others()),
            "It may be paused, or its application may have stopped receiving. Resume or "
            "restart it."};
  }

  [[nodiscard]] Explanation not_reading() const {
    return {"not_reading", by_age(),
            fmt::format("{}, but {} is not reading what it has been sent, and has been given "
                        "nothing for {}.{}",
                        ready(), who(), age(), others()),
            "Its process may be frozen, or its network slow. A prefetch limit would let others "
            "have these messages."};
  }

  [[nodiscard]] Explanation resting() const {
    return {"resting", Severity::Waiting,
            fmt::format("{}, but {} has a message that is short of attempts, and is given no "
                        "other for a few seconds.",
                        ready(), who()),
            "That keeps one bad message from using up the attempts of others. Nothing needs "
            "doing."};
  }

  [[nodiscard]] Explanation single_active() const {
    return {"single_active", by_standstill(),
            fmt::format("The queue has a single active consumer, so {} on standby {} nothing. The "
                        "active one is {}.",
                        counted(it_.other_count, "other"), it_.other_count == 1 ? "gets" : "get",
                        who()),
            "Stop that consumer, and the next takes over."};
  }

  [[nodiscard]] Explanation pulled() const {
    if (it_.detail != "kafka") {
      return {"pulled", Severity::Waiting,
              fmt::format("{}. Clients poll this queue, and the last was {}, {} ago.", ready(),
                          who(), age()),
              "Messages leave only as fast as they are asked for. Ask more often, or add clients."};
    }
    const WallTime moved_at = it_.group->last_moved_at;
    return {"pulled", Severity::Waiting,
            fmt::format("Group {} is {} behind, and is being read by {}. {}",
                        in_quotes(it_.group->name), counted(it_.count), who(),
                        moved_at == WallTime()
                            ? "It has committed nothing new since the broker started."
                            : fmt::format("It last committed something new {} ago.",
                                          spoken(now_ - moved_at))),
            "If it falls further behind, check that it commits, or add partitions and members."};
  }

  [[nodiscard]] Explanation empty() const {
    const std::uint64_t kept = queue_.spec.kind == QueueKind::Log ? depth_of(queue_).ready : 0;
    std::string text = "Nothing is waiting. ";
    if (kept > 0) text += fmt::format("The stream keeps {} for readers. ", counted(kept));
    if (it_.since)
      return {"empty", Severity::Fine, fmt::format("{}The last message came {} ago.", text, age()),
              ""};
    return {"empty", Severity::Fine, text + "No message has come since the broker started.",
            "If you expect some, check the publisher's queue, virtual host and bindings."};
  }

  [[nodiscard]] Explanation publishers_blocked() const {
    std::string text = fmt::format(
        "Publishers are blocked: the queue has reached its {} of {}, and refuses new messages.",
        it_.detail, fmt::group_digits(it_.out_of));
    if (it_.detail == "capacity")
      text = fmt::format(
          "Publishers are blocked: the queue has passed its capacity of {}, and pauses them until "
          "it drains.",
          counted(it_.out_of, "byte"));
    if (it_.detail == "quota")
      text =
          "Publishers are blocked: the queue or its domain has reached its limit on messages or "
          "bytes, and refuses new ones.";
    return {"publishers_blocked", Severity::Stuck, text,
            "Consume or purge the backlog, or raise the limit."};
  }

  [[nodiscard]] Explanation dead_letters_blocked() const {
    const QueueRules& rules = queue_.rules;
    std::string target = "its dead-letter queue";
    if (rules.dead_letter_exchange == "" && rules.dead_letter_key)
      target = "the queue " + in_quotes(*rules.dead_letter_key);
    if (!rules.dead_letter_exchange.value_or("").empty())
      target = "a queue behind the exchange " + in_quotes(*rules.dead_letter_exchange);
    return {"dead_letters_blocked", Severity::Stuck,
            fmt::format(
                "{} waiting{} to be dead-lettered, because {} is full or missing, or the disk is.",
                are(it_.count), in_group(), target),
            "Make room there, or create it. They move by themselves then."};
  }

  [[nodiscard]] Explanation idle_group() const {
    const std::optional<WallTime>& expiry = it_.group->expiry;
    return {"idle_group", Severity::Stuck,
            fmt::format("Group {} is idle, and keeps a backlog of {} on disk. {}",
                        in_quotes(it_.group->name), counted(it_.count),
                        it_.since ? fmt::format("Its last client, on the {} door, was seen {} ago.",
                                                it_.detail, age())
                                  : "No client has come for it since the broker started."),
            "Start its consumers. If it is needed no more, remove it with `koine groups delete`." +
                (expiry ? " It expires by itself " + spoken(*expiry, now_) + "." : "")};
  }

  [[nodiscard]] Explanation prefetch_full() const {
    const Consumer& consumer = *it_.consumer;
    const Credit& credit = consumer.spec.credit;
    std::string limit = "all that it has asked for";
    if (consumer.unsettled_bytes >= credit.bytes)
      limit = "its limit of " + counted(credit.bytes, "byte");
    if (consumer.unsettled_messages >= credit.messages)
      limit = fmt::format("its limit of {}", fmt::group_digits(credit.messages));
    return {
        "prefetch_full", by_age(),
        fmt::format("{}, but the prefetch of {} has been full for {}: it holds {}, which is {}.{}",
                    ready(), who(), age(),
                    counted(consumer.unsettled_messages, "unsettled message"), limit, others()),
        by_age() == Severity::Stuck ? "Check that it acknowledges, and is not hung on a message. "
                                      "If it is only slow, raise its prefetch or add consumers."
                                    : "If the backlog grows, raise its prefetch or add consumers."};
  }

  [[nodiscard]] Explanation no_filter_matches() const {
    constexpr std::size_t shown_max = 3;
    std::set<std::string> filters;
    for (const auto& selection : it_.group->selections) {
      const std::string& text = selection->taste.filter.source().text;
      if (!text.empty() && filters.size() < shown_max)
        filters.insert(fmt::format("`{}`", printable(shortened(text, name_size_max))));
    }
    const std::string reason =
        filters.empty()
            ? "They take only other partitions or keys, or have turned these down."
            : fmt::format("The filters{}: {}.",
                          it_.group->selections.size() > shown_max ? " include" : " are",
                          fmt::join(filters, ", "));
    return {"no_filter_matches", Severity::Stuck,
            fmt::format("No consumer's filter matches {}. {}", some(), reason),
            "Compare their headers with the filters by `koine peek`. Then mend a filter, or add a "
            "consumer that takes them."};
  }

  [[nodiscard]] Explanation strict_priority() const {
    return {
        "strict_priority", by_age(),
        fmt::format("{} held for {}, which has the strict higher priority {} and has been full for "
                    "{}. So {} of lower priority, with room, {} none.",
                    capitalised(some()) + (it_.count == 1 ? " is" : " are"), who(),
                    it_.consumer != nullptr ? it_.consumer->spec.priority : 0, age(),
                    counted(it_.other_count, "consumer"), it_.other_count == 1 ? "gets" : "get"),
        "Have it confirm its messages, raise its limit or stop it; or give the consumers the same "
        "priority."};
  }

  [[nodiscard]] Explanation key_blocked() const {
    const std::string start =
        fmt::format("The ordering key or session {} is blocked, with {} behind it",
                    in_quotes(it_.detail), some());
    if (it_.since) {
      return {"key_blocked", by_age(),
              fmt::format("{}: {} has held it for {}.{}", start, who(), age(),
                          it_.until ? " Its lease ends " + until() + "." : ""),
              "One key's messages go to one client at a time. Have that one settle what it holds, "
              "or stop it."};
    }
    if (it_.until) {
      return {
          "key_blocked", Severity::Waiting,
          fmt::format("{}: an earlier message has failed, and is tried again {}.", start, until()),
          "Wait, or delete that message."};
    }
    if (it_.other_count > 0 || queue_.spec.order == PartitionOrder::ByKey) {
      return {"key_blocked", Severity::Waiting,
              start + ": earlier messages of it are still in flight.",
              "It goes on once those are settled."};
    }
    return {"key_blocked", Severity::Stuck, start + ": no receiver has accepted that session.",
            "Accept it, or the next available session, with one more receiver."};
  }

  [[nodiscard]] Explanation unsettled() const {
    const bool is_long = time_since() >= long_hold;
    return {
        "unsettled", is_long ? Severity::Waiting : Severity::Fine,
        fmt::format("{} in flight{}. The oldest has been with {} for {}.{}", are(it_.count),
                    in_group(), who(), age(), it_.until ? " Its lease ends " + until() + "." : ""),
        is_long ? "Check that it acknowledges. `koine peek --state in_flight` shows what it holds."
                : ""};
  }

  [[nodiscard]] Explanation backing_off() const {
    const std::optional<std::uint32_t>& attempts = queue_.handling().attempts;
    return {
        "backing_off", Severity::Waiting,
        fmt::format("{} backing off{} after failing. The next is tried again {}, as attempt {}{}.",
                    are(it_.count), in_group(), until(), it_.out_of + 1,
                    attempts ? fmt::format(" of {}", *attempts) : ""),
        "`koine peek --state backing_off` shows them, and `koine trace` who failed one."};
  }

  const Finding& it_;
  const Queue& queue_;
  const WallTime now_;
};

}  // namespace

Explanation explain(const Finding& finding, const Queue& queue, WallTime now) {
  return Explainer(finding, queue, now).explain();
}

}  // namespace koine::admin::api
