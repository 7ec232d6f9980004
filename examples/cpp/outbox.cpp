// Commits each order and its job in one transaction, and then relays the jobs to the broker.

#include <koine/koine.h>
#include <sqlite3.h>

#include <iostream>

namespace {

void execute(sqlite3* database, const std::string& sql) {
  if (sqlite3_exec(database, sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK) {
    throw std::runtime_error(sqlite3_errmsg(database));
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: outbox URL QUEUE DATABASE_FILE");
  sqlite3* database = nullptr;
  const int status = sqlite3_open(argv[3], &database);
  // Closing it rolls back a transaction that an exception has left open.
  const std::shared_ptr<sqlite3> closer(database, sqlite3_close);
  if (status != SQLITE_OK) throw std::runtime_error(sqlite3_errmsg(database));
  execute(database, "CREATE TABLE IF NOT EXISTS orders (id INTEGER PRIMARY KEY, cents INTEGER)");

  koine::Outbox outbox(database, {.queue = argv[2]});
  for (const int cents : {1999, 3998, 5997}) {
    execute(database, "BEGIN");
    execute(database, "INSERT INTO orders (cents) VALUES (" + std::to_string(cents) + ")");
    const std::int64_t order_id = sqlite3_last_insert_rowid(database);
    const std::string id =
        outbox.add("urn:babel:orders:created", {{"order_id", order_id}, {"amount", cents / 100.0}});
    execute(database, "COMMIT");
    std::cout << "[cpp] order " << order_id << " committed with its outbox row  id=" << id << '\n';
  }

  // Only now is the broker needed. A relay is often a process of its own that calls `run()`.
  koine::Relay relay(koine::outbox_store(database), argv[1]);
  const koine::Relayed relayed = relay.drain();
  std::cout << "[cpp] relay: published " << relayed.published << ", failed " << relayed.failed
            << '\n';
  return relayed.published == 3 && relayed.failed == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
