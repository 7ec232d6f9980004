#include "tools/data/database_staging.h"

#include <algorithm>

#include "journal/postgres/log.h"
#include "journal/postgres/upkeep.h"

namespace koine::data {
namespace {

class DraftLog final : public PayloadLog {
 public:
  DraftLog(postgres::Session& session, postgres::JournalRow draft)
      : session_(session), draft_(std::move(draft)) {}

  [[nodiscard]] std::size_t segment_size() const override { return draft_.segment_size; }

 private:
  [[nodiscard]] Position head() const override { return draft_.head; }

  Result<void> append(const Batch& batch) override {
    const postgres::Append rows(draft_, draft_.head, batch);
    const SegmentId end = (rows.end() / draft_.segment_size) + 1;
    KOINE_TRY(create_segments(session_, draft_, std::exchange(next_segment_, end), end));
    const Result<postgres::Rows> moved = session_.run(rows.statement(draft_.epoch));
    KOINE_TRY(moved);
    if (moved->number(0, 0) == 0) return Failure{"the database has lost part of this import"};
    draft_.head = rows.end();
    return {};
  }

  Result<void> store_checkpoint(Epoch epoch, const CheckpointPieces& checkpoint) override {
    return seal_draft(session_, draft_, epoch, checkpoint);
  }

  postgres::Session& session_;
  postgres::JournalRow draft_;
  SegmentId next_segment_ = 0;
};

}  // namespace

DatabaseStaging::~DatabaseStaging() {
  // The next import removes what this cannot.
  if (!replacements_.empty()) std::ignore = sweep_journals(database_.session());
}

Result<void> DatabaseStaging::begin() {
  KOINE_TRY(prepare_tables(database_.session()));
  KOINE_TRY(database_.idle_journals());
  return begin_drafts(database_.session());
}

Result<Staging::Host*> DatabaseStaging::stage(const std::string& name) {
  if (const auto staged = hosts_.find(name); staged != hosts_.end()) return &staged->second;
  postgres::Session& session = database_.session();
  const Result<postgres::Replacement> begun = begin_replacement(session, name);
  KOINE_TRY(begun);
  replacements_.push_back(*begun);
  Host& host = hosts_[name];
  host.builder = StoreBuilder::create(std::make_unique<DraftLog>(session, begun->draft));
  if (!begun->present) return &host;
  Result<HostReport> before = database_.read_host(
      *begun->present, [&host](const item::Item& item) { return host.builder->add(item); });
  KOINE_TRY(before);
  host.before = std::move(*before);
  host.builder->close_offsets();
  return &host;
}

Result<void> DatabaseStaging::install() {
  for (auto& [name, host] : hosts_) KOINE_TRY(host.builder->finish());
  return replace_journals(database_.session(), replacements_);
}

}  // namespace koine::data
