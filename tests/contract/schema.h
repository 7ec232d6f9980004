#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <random>
#include <thread>

#include "journal/postgres/postgres_journal.h"
#include "support/journal_driver.h"

namespace koine::test {

inline constexpr std::size_t small_segment = 32 * kibibyte;
inline constexpr Millis database_patience{20'000};

/// The failure, or nothing.
template <typename T>
std::string failure_of(const Result<T>& result) {
  return result ? "" : result.error().message;
}

/// The URL has a query already.
inline std::string url_from(const char* variable) {
  const char* url = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
  if (url == nullptr) throw std::runtime_error(fmt::format("{} is not set", variable));
  return url;
}

/// A new schema with the tables and one journal. The server names a synchronous standby that is
/// not there, for which only a session with `synchronous_commit=on` waits.
struct Schema {
  Schema() {
    run("CREATE SCHEMA " + name);
    EXPECT_EQ(failure_of(prepare_tables(session)), "");
    EXPECT_EQ(failure_of(create_journal(session, "/", small_segment)), "");
  }

  [[nodiscard]] postgres::Address address(std::string application = "koine",
                                          std::string_view commit = "local") const {
    return {fmt::format("{}&options=-csearch_path%3D{}%20-csynchronous_commit%3D{}",
                        url_from("KOINE_POSTGRES"), name, commit),
            std::move(application)};
  }

  postgres::Rows run(const std::string& sql) {
    Result<postgres::Rows> rows = session.run({sql});
    if (!rows) throw std::runtime_error(rows.error().message);
    return std::move(*rows);
  }

  /// Waits until `query` gives a row.
  void await(const std::string& query) {
    const auto deadline = std::chrono::steady_clock::now() + database_patience;
    while (run(query).size() == 0) {
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error("never: " + query);
      std::this_thread::sleep_for(Millis(2));
    }
  }

  postgres::JournalRow row() { return list_journals(session)->front(); }

  std::unique_ptr<postgres::PostgresJournal> journal(Worker& worker, postgres::Session& used) {
    const postgres::Line line{worker, used};
    return std::make_unique<postgres::PostgresJournal>(
        row(), postgres::JournalLines{line, line, line, used});
  }

  std::string name = fmt::format("s{}", std::random_device()());
  postgres::Session session{address(), database_patience};
};

}  // namespace koine::test
