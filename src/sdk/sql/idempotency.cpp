#include "koine/idempotency.h"

#include <mutex>

#include "envelope/storable_id.h"
#include "sdk/sql/stores.h"
#include "sdk/transport/fault.h"
#include "sdk/transport/warning.h"

namespace koine::sdk {
namespace {

// A purge may remove more rows than were added since the last, so a backlog shrinks.
constexpr std::uint64_t ids_between_purges = 256;
constexpr std::uint64_t purged_count_max = 4 * ids_between_purges;

class SqlIdempotencyStore final : public IdempotencyStore {
 public:
  SqlIdempotencyStore(std::unique_ptr<Database> database, Millis keep_for)
      : database_(std::move(database)),
        statements_(or_throw(database_->prepare_idempotency())),
        keep_for_ms_(std::to_string(keep_for.count())) {}

  bool seen(std::string_view id) override {
    const std::scoped_lock lock(mutex_);
    return !or_throw(database_->run(statements_.seen, {envelope::storable_id(id)})).empty();
  }

  void remember(std::string_view id) override {
    const std::scoped_lock lock(mutex_);
    or_throw(database_->run(statements_.remember, {envelope::storable_id(id), keep_for_ms_}));
    if (remembered_count_++ % ids_between_purges != 0) return;
    const auto purged = database_->run(statements_.purge, {std::to_string(purged_count_max)});
    if (!purged) warn("expired ids could not be removed: {}", purged.error().message);
  }

  void forget(std::string_view id) override {
    const std::scoped_lock lock(mutex_);
    or_throw(database_->run(statements_.forget, {envelope::storable_id(id)}));
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<Database> database_;
  IdempotencyStatements statements_;
  std::string keep_for_ms_;
  std::uint64_t remembered_count_ = 0;
};

}  // namespace

std::shared_ptr<IdempotencyStore> sql_idempotency_store(std::unique_ptr<Database> database,
                                                        Millis keep_for) {
  return std::make_shared<SqlIdempotencyStore>(std::move(database), keep_for);
}

}  // namespace koine::sdk
