#include "server/shared_host.h"

#include "base/ambient.h"
#include "base/log/log.h"
#include "journal/postgres/roll.h"

namespace koine {

namespace {

/// A commit that has had no answer for this long has an unknown outcome.
constexpr Duration commit_patience = std::chrono::seconds(10);
constexpr Duration pause_after_fault = std::chrono::milliseconds(200);

}  // namespace

SharedHost::SharedHost(const Surroundings& around, postgres::JournalRow row)
    : around_(around),
      row_(std::move(row)),
      session_(around.address, commit_patience),
      commits_(around.loop, "koine-commit") {}

SharedHost::~SharedHost() {
  session_.interrupt();
  commits_.stop();
}

SharedHost::Replica& SharedHost::replica() {
  if (!replica_) {
    replica_ = std::make_unique<Replica>(
        row_, postgres::JournalLines{
                  {commits_, session_}, around_.reads, around_.housekeeping, around_.immediate});
  }
  return *replica_;
}

void SharedHost::submit(Worker& worker, std::function<void()> job, std::function<void()> done) {
  ++job_count_;
  worker.submit(std::move(job), [this, done = std::move(done)] {
    --job_count_;
    ++progress_;
    done();
  });
}

void SharedHost::observe(const postgres::JournalRow& row, Instant time) {
  row_ = row;
  if (host_ && stage_ != Stage::Closing && time > claimed_at_ && row.epoch != epoch_)
    abandon("another broker has claimed it");
}

bool SharedHost::is_behind() const {
  return !replica_ || followed_head_ < row_.head || followed_epoch_ != row_.epoch;
}

void SharedHost::catch_up(Replica& replica, postgres::Session& session, bool is_catalog,
                          WallTime now) {
  const Result<void> followed = replica.journal.follow(session, Host::replay_into(*replica.state));
  if (!followed) replica.failure = followed.error();
  // An owner does these in its turns.
  replica.state->use().sweep(SIZE_MAX);
  replica.state->identities().forget_expired(now);
  if (followed && is_catalog) read_catalog(replica);
}

void SharedHost::read_catalog(Replica& replica) {
  Result<Shelf::Contents> contents = Shelf::read(*replica.state);
  if (contents) {
    replica.catalog = std::move(*contents);
  } else {
    replica.failure = contents.error();
  }
}

Result<void> SharedHost::follow_now() {
  catch_up(replica(), around_.immediate, is_catalog(), around_.now.wall);
  if (replica_->failure) return *replica_->failure;
  on_followed();
  return {};
}

void SharedHost::follow() {
  followed_epoch_ = row_.epoch;
  submit(
      around_.following.worker,
      [&copy = replica(), &session = around_.following.session, is_catalog = is_catalog(),
       now = around_.now.wall] { catch_up(copy, session, is_catalog, now); },
      [this] { on_followed(); });
}

void SharedHost::on_followed() {
  has_followed_ = true;
  // The next roll says whether there is more.
  row_.head = std::min(row_.head, replica_->journal.followed_head());
  followed_head_ = replica_->journal.followed_head();
  if (const std::optional<Shelf::Contents> contents =
          std::exchange(replica_->catalog, std::nullopt))
    around_.catalog.mirror(*contents);
  const std::optional<Failure> failure = std::exchange(replica_->failure, std::nullopt);
  if (!failure) {
    complaint_.clear();
    return;
  }
  complain(*failure);
  followed_head_ = 0;
  if (replica_->journal.is_lost()) replica_.reset();
}

void SharedHost::complain(const Failure& failure) {
  not_before_ = around_.now.instant + pause_after_fault;
  if (std::exchange(complaint_, failure.message) != failure.message)
    log::warning("{}: {}", describe_host(row_.host), failure.message);
}

void SharedHost::take_over(const std::string& lease_id) {
  if (stage_ == Stage::Following) wish_ = {lease_id, row_.epoch};
}

void SharedHost::claim() {
  const auto [lease_id, known] = std::exchange(wish_, std::nullopt).value_or(std::pair("", 0));
  if (known != row_.epoch) return;
  stage_ = Stage::Claiming;
  submit(
      commits_,
      [&copy = replica(), &session = session_, owner = lease_id, epoch = known,
       is_catalog = is_catalog()] {
        const Result<Journal::Claim> claimed =
            copy.journal.claim_from(epoch, owner, Host::replay_into(*copy.state));
        if (!claimed) {
          copy.failure = claimed.error();
          session.close();
          return;
        }
        copy.claim = *claimed;
        if (is_catalog) read_catalog(copy);
      },
      [this] { on_claimed(); });
}

void SharedHost::on_claimed() {
  const bool is_wanted = std::exchange(stage_, Stage::Following) == Stage::Claiming;
  const std::optional<Journal::Claim> claim = std::exchange(replica_->claim, std::nullopt);
  if (replica_->failure || !claim) {
    on_followed();
    return;
  }
  const std::optional<Shelf::Contents> contents = std::exchange(replica_->catalog, std::nullopt);
  epoch_ = claim->epoch;
  claimed_at_ = instant_now();
  auto opened =
      is_wanted ? Host::open_replayed(
                      replica_->journal, *claim, std::move(replica_->state),
                      options_for(row_.host, around_.config, around_.catalog.rules_of(row_.host)),
                      around_.codecs, around_.now)
                : Failure{"it was claimed too late"};
  if (!opened) {
    complain(opened.error());
    gives_up_ = true;
    close();
    return;
  }
  host_ = std::move(*opened);
  complaint_.clear();
  if (contents) around_.catalog.mirror(*contents);
  stage_ = Stage::Loading;
}

void SharedHost::load_definitions() {
  constexpr int loaded_per_turn = 256;
  const auto& all = around_.config.definitions.hosts;
  const auto own = all.find(row_.host);
  for (int count = 0; own != all.end() && !loader_.is_finished(own->second); ++count) {
    if (count == loaded_per_turn || !loader_.load_next(*host_, own->second)) return;
  }
  stage_ = Stage::Serving;
  ++progress_;
  around_.catalog.attach(*host_);
  log::info("this broker now serves {}, at epoch {}", describe_host(row_.host), epoch_);
}

void SharedHost::hand_over() {
  wish_.reset();
  if (stage_ == Stage::Claiming) stage_ = Stage::Closing;
  if (stage_ != Stage::Loading && stage_ != Stage::Serving) return;
  log::info("handing over {}", describe_host(row_.host));
  stage_ = Stage::Stopping;
  around_.catalog.detach(row_.host);
  host_->stop();
  for (const auto& [id, party] : host_->context().parties) party->evict();
}

void SharedHost::abandon(std::string_view reason) {
  wish_.reset();
  if (stage_ == Stage::Following || std::exchange(stage_, Stage::Closing) == Stage::Closing ||
      !host_)
    return;
  log::warning("this broker no longer serves {}: {}", describe_host(row_.host), reason);
  session_.interrupt();
  around_.catalog.detach(row_.host);
  around_.hooks.abandon(*host_);
  for (const auto& [id, party] : host_->context().parties) party->evict();
}

void SharedHost::retire() {
  is_retired_ = true;
  wish_.reset();
}

void SharedHost::close() {
  if (host_) {
    around_.hooks.forget(*host_);
    progress_ += host_->progress() + 1;
  }
  host_.reset();
  replica_.reset();
  loader_ = {};
  followed_head_ = 0;
  stage_ = Stage::Following;
  submit(
      commits_,
      [this, journal = row_.id, epoch = epoch_, gives_up = std::exchange(gives_up_, false)] {
        // If this fails, the roll goes on naming this broker, which then claims the host again.
        if (gives_up) std::ignore = postgres::give_up(session_, journal, epoch);
        session_.close();
      },
      [this] { closed_at_ = instant_now(); });
}

void SharedHost::advance() {
  if (is_idle() && !is_retired_ && around_.now.instant >= not_before_) {
    // A claim keeps the host from everybody, so it waits for the long first replay.
    if (wish_ && followed_head_ > 0) {
      claim();
    } else if (is_behind()) {
      follow();
    }
  }
  if (!host_) return;
  if (const std::optional<Failure>& failure = host_->failure()) abandon(failure->message);
  if (stage_ == Stage::Loading) load_definitions();
  if (stage_ != Stage::Closing) host_->advance();
  if (!host_->context().parties.empty()) return;
  gives_up_ = stage_ == Stage::Stopping && host_->has_stopped();
  if (gives_up_ || stage_ == Stage::Closing) close();
}

Instant SharedHost::deadline() const {
  const Instant now = around_.now.instant;
  if (!host_) return is_idle() && !is_retired_ && (wish_ || is_behind()) ? not_before_ : never;
  const bool may_close =
      stage_ == Stage::Closing || (stage_ == Stage::Stopping && host_->has_stopped());
  if (may_close) return host_->context().parties.empty() ? now : never;
  return stage_ == Stage::Loading || host_->failure() ? now : host_->deadline();
}

}  // namespace koine
