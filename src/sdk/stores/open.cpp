#include "sdk/postgres/open.h"

#include <boost/algorithm/string/case_conv.hpp>

#include "envelope/codec.h"
#include "koine/outbox.h"
#include "sdk/redis/idempotency.h"
#include "sdk/sql/stores.h"
#include "sdk/sqlite/open.h"
#include "sdk/stores/memory_idempotency.h"

// A discarded branch of `if constexpr` is not linked, so it may name a part that is not built.

namespace koine::sdk {
namespace {

constexpr Millis keep_for_max = std::chrono::years(100);

[[noreturn]] void throw_not_built(std::string_view name, std::string_view option) {
  throw Error(
      fmt::format("this build has no {} store; build it with -DKOINE_SDK_{}=ON", name, option));
}

struct StoreUrl {
  explicit StoreUrl(std::string_view text) {
    text = envelope::trimmed(text);
    const std::size_t end = text.find("://");
    if (end == std::string_view::npos) return;
    scheme =
        boost::algorithm::to_lower_copy(std::string(text.substr(0, end)), std::locale::classic());
    rest = text.substr(end + 3);
  }

  std::string scheme;
  std::string rest;
};

/// Null if the URL is no SQL database's.
std::unique_ptr<Database> open_database(const StoreUrl& url,
                                        [[maybe_unused]] IfMissing if_missing) {
  if (url.scheme == "sqlite") {
    if constexpr (KOINE_SDK_SQLITE != 0) return or_throw(open_sqlite(url.rest, if_missing));
    throw_not_built("SQLite", "SQLITE");
  }
  if (url.scheme == "postgresql" || url.scheme == "postgres") {
    if constexpr (KOINE_SDK_POSTGRES != 0)
      return or_throw(open_postgres("postgresql://" + url.rest));
    throw_not_built("PostgreSQL", "POSTGRES");
  }
  return nullptr;
}

}  // namespace

std::shared_ptr<IdempotencyStore> open_idempotency_store(std::string_view url, Millis keep_for) {
  if (keep_for < Millis::zero() || keep_for > keep_for_max)
    throw Error("`keep_for` must be between nothing and a hundred years");
  const StoreUrl split(url);
  if (auto database = open_database(split, IfMissing::Create))
    return sql_idempotency_store(std::move(database), keep_for);
  if (split.scheme == "memory")
    return or_throw(open_memory_idempotency_store(or_throw(parse_url(url)), keep_for));
  if (split.scheme.starts_with("redis") && or_throw(parse_url(url)).scheme == "redis") {
    if constexpr (KOINE_SDK_REDIS != 0)
      return open_redis_idempotency_store(or_throw(parse_url(url)), keep_for);
    throw_not_built("Redis", "REDIS");
  }
  throw Error(
      "an idempotency store's URL starts with memory://, redis://, sqlite:// or postgresql://");
}

std::shared_ptr<OutboxStore> open_outbox_store(std::string_view url) {
  // A relay on a mistyped path would otherwise watch a new and empty database for ever.
  auto database = open_database(StoreUrl(url), IfMissing::Fail);
  if (!database) throw Error("an outbox's URL starts with sqlite:// or postgresql://");
  return sql_outbox_store(std::move(database));
}

std::shared_ptr<OutboxStore> outbox_store(sqlite3* connection) {
  if (connection == nullptr) throw Error("the outbox's SQLite connection is null");
  if constexpr (KOINE_SDK_SQLITE != 0) return sql_outbox_store(borrow_sqlite(connection));
  throw_not_built("SQLite", "SQLITE");
}

std::shared_ptr<OutboxStore> outbox_store(pg_conn* connection) {
  if (connection == nullptr) throw Error("the outbox's PostgreSQL connection is null");
  if constexpr (KOINE_SDK_POSTGRES != 0) return sql_outbox_store(borrow_postgres(connection));
  throw_not_built("PostgreSQL", "POSTGRES");
}

}  // namespace koine::sdk
