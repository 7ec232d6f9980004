#pragma once

#include "journal/postgres/roll.h"
#include "server/thread_worker.h"

namespace koine {

/// Keeps one broker's lease, and calls the roll ten times a second.
class Membership {
 public:
  Membership(EventLoop& loop, const Now& now, const postgres::Address& address, Millis lease)
      : now_(now), lease_(lease), session_(address, lease / 3), worker_(loop, "koine-lease") {}
  Membership(const Membership&) = delete;
  Membership& operator=(const Membership&) = delete;
  ~Membership() { session_.interrupt(); }

  void join(std::string name, std::string address);
  /// These two show in the roll soon after.
  void set_taking(bool is_taking);
  void set_catalog_head(Position head);
  /// Leaves a host that this broker cannot serve to the others, over the connection that still
  /// works.
  void release(const postgres::JournalRow& journal);
  /// Gives the lease up for good. Requires: the broker serves no host.
  void leave();
  [[nodiscard]] bool has_left() const { return stage_ == Stage::Left; }

  /// Whether the lease is sure to last a little longer, counted from when it was asked for.
  [[nodiscard]] bool has_lease() const { return !self_.id.empty() && now_.instant < valid_until_; }
  /// Its id is that of the lease, and empty while it has none.
  [[nodiscard]] const postgres::BrokerRow& self() const { return self_; }
  /// The latest.
  [[nodiscard]] const postgres::Roll& roll() const { return roll_; }
  /// When that was asked for.
  [[nodiscard]] Instant roll_time() const { return roll_time_; }
  [[nodiscard]] bool has_standby() const { return has_standby_; }

  /// Once the lease has lapsed, this forgets it and asks for another. Requires: the broker then
  /// serves no host.
  void advance();
  [[nodiscard]] Instant deadline() const;

 private:
  enum class Stage : std::uint8_t { Outside, Inside, Leaving, Left };

  struct Report {
    std::optional<Failure> failure;
    /// Unset if it was not asked for, or if the answer is not known.
    std::optional<bool> is_granted;
    std::optional<postgres::Roll> roll;
    bool has_standby = false;
  };

  void ask();
  void take(Report& report, const std::string& id, Instant asked_at);

  const Now& now_;
  const Millis lease_;
  Stage stage_ = Stage::Outside;
  postgres::BrokerRow self_;
  /// That of a lease which has lapsed here, and may not have in the database.
  std::string lapsed_id_;
  Instant valid_until_;
  Instant renew_at_;
  Instant ask_at_;
  bool is_asking_ = false;
  postgres::Roll roll_;
  Instant roll_time_;
  bool has_standby_ = true;
  /// The last that was logged.
  std::string complaint_;
  postgres::Session session_;
  /// Last, so that it stops first.
  ThreadWorker worker_;
};

}  // namespace koine
