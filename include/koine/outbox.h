#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "koine/envelope.h"
#include "koine/json.h"
#include "koine/schemas.h"
#include "koine/tracing.h"

// SQLite's connection, and libpq's `PGconn`.
struct sqlite3;
struct pg_conn;

namespace koine::sdk {

struct OutboxRow {
  /// The store's own key, and not the job's id.
  std::string id;
  std::string queue;
  std::string body;
  /// How often publishing it has failed.
  std::int64_t attempts = 0;
};

/// Where jobs wait between a commit and the broker. Implement it for a database of your own. One
/// thread at a time calls it, and it throws if it cannot do what is asked.
class OutboxStore {
 public:
  virtual ~OutboxStore() = default;

  /// Within the transaction that the caller has open.
  virtual void save(std::string_view body, std::string_view queue) = 0;
  /// Oldest first.
  [[nodiscard]] virtual std::vector<OutboxRow> fetch_unpublished(std::size_t limit) = 0;
  virtual void mark_published(std::span<const std::string> ids) = 0;
  /// Counts an attempt. The row stays pending.
  virtual void mark_failed(std::string_view id, std::string_view error) = 0;

  /// A relay holds this lock for each batch. Without one, two relays publish the same rows.
  [[nodiscard]] virtual bool try_lock() { return true; }
  virtual void unlock() noexcept {}
};

// These use the table `babelqueue_outbox`, and create it if it is missing.

/// On a connection that stays the caller's, and must outlive the store.
[[nodiscard]] std::shared_ptr<OutboxStore> outbox_store(sqlite3* connection);
[[nodiscard]] std::shared_ptr<OutboxStore> outbox_store(pg_conn* connection);
/// On a connection of its own, for a relay. `url` is `sqlite://PATH` or `postgresql://...`.
[[nodiscard]] std::shared_ptr<OutboxStore> open_outbox_store(std::string_view url);

/// As in `ProducerOptions`.
struct OutboxOptions {
  std::string queue = "default";
  std::shared_ptr<const Schemas> schemas;
  std::shared_ptr<const Cipher> cipher;
  std::shared_ptr<Tracer> tracer;
};

/// As in `PublishOptions`. A row has no place for headers or a delay.
struct AddOptions {
  std::string queue;
  std::string trace_id;
  Extras meta;
};

/// Writes jobs into the caller's database, so that a commit keeps both them and the caller's own
/// changes, and a rollback neither. It never begins or ends a transaction.
class Outbox {
 public:
  explicit Outbox(std::shared_ptr<OutboxStore> store, OutboxOptions options = {});
  explicit Outbox(sqlite3* connection, OutboxOptions options = {})
      : Outbox(outbox_store(connection), std::move(options)) {}
  explicit Outbox(pg_conn* connection, OutboxOptions options = {})
      : Outbox(outbox_store(connection), std::move(options)) {}

  /// Returns the job's id. If it throws, roll back.
  std::string add(std::string_view urn, const Json& data, AddOptions options = {}) {
    return add_text(urn, data_text(data), std::move(options));
  }

  /// The same, for data that is already the text of a JSON object.
  std::string add_text(std::string_view urn, std::string data_json, AddOptions options = {});

 private:
  std::shared_ptr<OutboxStore> store_;
  OutboxOptions options_;
};

struct RelayOptions {
  /// From 1 to 10,000 rows.
  std::size_t batch_size = 100;
  /// After a row's failure number n, the relay waits `min(backoff_max, backoff_step * n)`.
  std::chrono::milliseconds backoff_step{50};
  std::chrono::milliseconds backoff_max = std::chrono::seconds(5);
  /// How often `run` looks into an empty outbox.
  std::chrono::milliseconds poll_interval{200};
  /// During `run`, SIGTERM and SIGINT call `stop`.
  bool handle_signals = true;
};

struct Relayed {
  std::size_t published = 0;
  /// These stay pending.
  std::size_t failed = 0;
};

/// Publishes an outbox's rows byte for byte, each at least once. Relays on one outbox take turns
/// by the batch, and one that finds it is not its turn publishes nothing.
class Relay {
 public:
  /// Connects to the broker, or throws `Error`.
  Relay(std::shared_ptr<OutboxStore> store, std::string_view broker_url, RelayOptions options = {});
  Relay(std::string_view store_url, std::string_view broker_url, RelayOptions options = {})
      : Relay(open_outbox_store(store_url), broker_url, options) {}
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay();

  /// One batch. Throws if the store does.
  Relayed flush();
  /// Flushes until nothing is published, 10,000 times at most.
  Relayed drain();
  /// Keeps flushing until `stop`, SIGTERM or SIGINT. It warns if the store fails, and goes on.
  Relayed run();

  /// Ends the relay's work for good, after the row in hand. Any thread may call it.
  void stop();

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace koine::sdk
