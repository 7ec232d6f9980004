#pragma once

#include "admin/catalog/catalog.h"
#include "admin/catalog/definitions_loader.h"
#include "journal/postgres/postgres_journal.h"
#include "server/host_set.h"
#include "server/thread_worker.h"

namespace koine {

/// What the shared hosts of one broker have in common.
struct Surroundings {
  EventLoop& loop;
  const Now& now;
  const Config& config;
  const Codecs& codecs;
  const HostSet::Hooks& hooks;
  Catalog& catalog;
  const postgres::Address& address;
  postgres::Line following;
  postgres::Line reads;
  postgres::Line housekeeping;
  postgres::Session& immediate;
};

/// One host whose journal is in PostgreSQL, as one broker has it: as a standby that follows the
/// journal, or as its owner.
class SharedHost {
 public:
  SharedHost(const Surroundings& around, postgres::JournalRow row);
  SharedHost(const SharedHost&) = delete;
  SharedHost& operator=(const SharedHost&) = delete;
  /// Requires: `is_idle`, or the workers have been stopped.
  ~SharedHost();

  [[nodiscard]] const postgres::JournalRow& row() const { return row_; }
  /// That of its last claim.
  [[nodiscard]] Epoch epoch() const { return epoch_; }
  /// Whether it is a standby with no job under way.
  [[nodiscard]] bool is_idle() const { return stage_ == Stage::Following && job_count_ == 0; }
  [[nodiscard]] bool is_standby() const { return stage_ == Stage::Following; }
  [[nodiscard]] bool is_serving() const { return stage_ == Stage::Serving; }
  /// Whether its last attempt to follow or to claim failed.
  [[nodiscard]] bool is_faulty() const { return !complaint_.empty(); }
  /// Whether it has caught up at least once, or has failed to.
  [[nodiscard]] bool has_followed() const { return has_followed_; }
  /// When it last finished a job as an owner. An older roll may still name this broker.
  [[nodiscard]] Instant closed_at() const { return closed_at_; }
  /// How far its state goes, of what is durable.
  [[nodiscard]] Position head() const {
    return host_ ? host_->recorder().durable() : followed_head_;
  }

  /// Takes its row from a roll that was asked for at `time`.
  void observe(const postgres::JournalRow& row, Instant time);
  /// Follows on the calling thread. Requires: `is_idle`.
  Result<void> follow_now();
  /// Claims the journal once a job that is under way has ended, unless its epoch has changed by
  /// then.
  void take_over(const std::string& lease_id);
  /// Stops the host cleanly, and leaves it to another.
  void hand_over();
  /// Closes the host's connections with their requests unanswered, and follows again from nothing.
  void abandon(std::string_view reason);
  /// From now on it starts no job.
  void retire();

  void advance();
  [[nodiscard]] Instant deadline() const;
  [[nodiscard]] std::uint64_t progress() const {
    return progress_ + (host_ ? host_->progress() : 0);
  }

 private:
  enum class Stage : std::uint8_t {
    Following,
    Claiming,
    /// It is being given what the definitions file asks for.
    Loading,
    Serving,
    Stopping,
    /// It gets no more turns, and goes when its last handle has.
    Closing,
  };

  /// A journal and what it has replayed. While a job has it, the loop leaves it alone.
  struct Replica {
    Replica(const postgres::JournalRow& row, postgres::JournalLines lines)
        : journal(row, lines), state(std::make_unique<State>(row.segment_size)) {}

    postgres::PostgresJournal journal;
    std::unique_ptr<State> state;
    // What the last job found.
    std::optional<Failure> failure;
    std::optional<Journal::Claim> claim;
    std::optional<Shelf::Contents> catalog;
  };

  Replica& replica();
  void submit(Worker& worker, std::function<void()> job, std::function<void()> done);
  /// These two run on a worker.
  static void catch_up(Replica& replica, postgres::Session& session, bool is_catalog, WallTime now);
  static void read_catalog(Replica& replica);
  void follow();
  void on_followed();
  void claim();
  void on_claimed();
  void load_definitions();
  void close();
  void complain(const Failure& failure);
  [[nodiscard]] bool is_catalog() const { return row_.host == catalog_host; }
  [[nodiscard]] bool is_behind() const;

  const Surroundings& around_;
  postgres::JournalRow row_;
  Stage stage_ = Stage::Following;
  std::size_t job_count_ = 0;
  bool is_retired_ = false;
  bool has_followed_ = false;
  Position followed_head_ = 0;
  Epoch followed_epoch_ = 0;
  Instant not_before_;
  /// The lease under which it is to be claimed, and the epoch that was seen then.
  std::optional<std::pair<std::string, Epoch>> wish_;
  /// Since then the roll has had to show its claim.
  Instant claimed_at_;
  Instant closed_at_;
  Epoch epoch_ = 0;
  /// It was stopped cleanly.
  bool gives_up_ = false;
  DefinitionsLoader loader_;
  std::string complaint_;
  std::uint64_t progress_ = 0;

  postgres::Session session_;
  ThreadWorker commits_;
  std::unique_ptr<Replica> replica_;
  std::unique_ptr<Host> host_;
};

}  // namespace koine
