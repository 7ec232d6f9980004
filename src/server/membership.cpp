#include "server/membership.h"

#include "access/gate.h"
#include "access/unique.h"
#include "base/log/log.h"

namespace koine {

namespace {

constexpr Duration roll_interval = std::chrono::milliseconds(100);
/// A lease is renewed this many times in its length, and given up that share early.
constexpr int renewals_per_lease = 14;

}  // namespace

void Membership::join(std::string name, std::string address) {
  self_.name = std::move(name);
  self_.address = std::move(address);
  stage_ = Stage::Inside;
}

void Membership::set_taking(bool is_taking) {
  if (std::exchange(self_.is_taking, is_taking) != is_taking) ask_at_ = renew_at_ = {};
}

void Membership::set_catalog_head(Position head) {
  if (std::exchange(self_.catalog_head, head) != head) ask_at_ = renew_at_ = {};
}

void Membership::release(const postgres::JournalRow& journal) {
  worker_.submit([this, id = journal.id,
                  epoch = journal.epoch] { std::ignore = postgres::give_up(session_, id, epoch); },
                 [] {});
}

void Membership::leave() {
  if (stage_ >= Stage::Leaving) return;
  stage_ = has_lease() ? Stage::Leaving : Stage::Left;
  if (stage_ == Stage::Left) return;
  worker_.submit(
      [this, id = std::exchange(self_.id, "")] { std::ignore = postgres::leave(session_, id); },
      [this] { stage_ = Stage::Left; });
}

void Membership::advance() {
  if (!self_.id.empty() && !has_lease()) {
    log::warning("the lease has run out, so this broker serves no host until it has a new one");
    lapsed_id_ = std::exchange(self_.id, "");
  }
  if (stage_ == Stage::Inside && !is_asking_ && now_.instant >= ask_at_) ask();
}

Instant Membership::deadline() const {
  return std::min(stage_ == Stage::Inside && !is_asking_ ? ask_at_ : never,
                  self_.id.empty() ? never : valid_until_);
}

void Membership::ask() {
  postgres::BrokerRow row = self_;
  const bool is_new = row.id.empty();
  const bool renews = is_new || now_.instant >= renew_at_;
  if (is_new) row.id = unique_name("");
  if (renews) renew_at_ = now_.instant + (lease_ / renewals_per_lease);
  ask_at_ = now_.instant + roll_interval;
  is_asking_ = true;

  const auto report = std::make_shared<Report>();
  const auto call = [this, report, row, is_new, renews, lapsed = lapsed_id_]() -> Result<void> {
    if (is_new && !lapsed.empty()) KOINE_TRY(postgres::leave(session_, lapsed));
    if (is_new) KOINE_TRY(postgres::enrol(session_, row, lease_));
    if (renews) {
      KOINE_TRY(session_.check_settings_again());
      const Result<bool> is_granted = postgres::renew(session_, row, lease_);
      KOINE_TRY(is_granted);
      report->is_granted = *is_granted;
    }
    Result<postgres::Roll> roll = postgres::call_roll(session_);
    KOINE_TRY(roll);
    report->roll = std::move(*roll);
    report->has_standby = session_.has_standby();
    return {};
  };
  worker_.submit(
      [call, report] {
        if (const Result<void> called = call(); !called) report->failure = called.error();
      },
      [this, report, id = row.id, is_new, asked_at = now_.instant] {
        is_asking_ = false;
        // An answer may come after the lease that it is about has been given up.
        if (stage_ == Stage::Inside && (is_new || id == self_.id)) take(*report, id, asked_at);
      });
}

void Membership::take(Report& report, const std::string& id, Instant asked_at) {
  if (report.is_granted) {
    if (self_.id.empty() && *report.is_granted && !std::exchange(lapsed_id_, "").empty())
      log::info("this broker has a lease again");
    self_.id = id;
    valid_until_ =
        *report.is_granted ? asked_at + lease_ - (lease_ / renewals_per_lease) : Instant();
  }
  if (report.failure) {
    renew_at_ = {};
    if (std::exchange(complaint_, report.failure->message) != report.failure->message)
      log::warning("cannot renew the lease: {}", complaint_);
  }
  if (!report.roll) return;
  complaint_.clear();
  roll_ = std::move(*report.roll);
  roll_time_ = asked_at;
  if (std::exchange(has_standby_, report.has_standby) && !has_standby_) {
    log::warning(
        "PostgreSQL waits for no synchronous standby, so the loss of its primary can lose "
        "confirmed messages");
  }
}

}  // namespace koine
