#if KOINE_SDK_POSTGRES
#include <libpq-fe.h>
#endif
#if KOINE_SDK_SQLITE
#include <sqlite3.h>
#endif

#include <thread>

#include "options.h"
#include "probe.h"

namespace koine::sdk::probe {
namespace {

/// A program with a database connection of its own, and an outbox on it.
struct Application {
  std::function<void(const std::string&)> execute;
  Outbox outbox;
};

Application open_application([[maybe_unused]] const Json& order) {
#if KOINE_SDK_SQLITE
  if (const std::string url = order.at("url"); url.starts_with("sqlite://")) {
    sqlite3* opened = nullptr;
    sqlite3_open(url.substr(std::strlen("sqlite://")).c_str(), &opened);
    sqlite3_busy_timeout(opened, 30'000);
    const std::shared_ptr<sqlite3> connection(opened, sqlite3_close);
    return {
        [connection](const std::string& sql) {
          if (sqlite3_exec(connection.get(), sql.c_str(), nullptr, nullptr, nullptr) != SQLITE_OK)
            throw Error(sqlite3_errmsg(connection.get()));
        },
        Outbox(opened, outbox_options(order))};
  }
#endif
#if KOINE_SDK_POSTGRES
  if (const std::string url = order.at("url"); url.starts_with("postgresql://")) {
    const std::shared_ptr<PGconn> connection(PQconnectdb(url.c_str()), PQfinish);
    return {[connection](const std::string& sql) {
              const std::shared_ptr<PGresult> result(PQexec(connection.get(), sql.c_str()),
                                                     PQclear);
              if (PQresultStatus(result.get()) == PGRES_FATAL_ERROR)
                throw Error(PQerrorMessage(connection.get()));
            },
            Outbox(connection.get(), outbox_options(order))};
  }
#endif
  throw Error("the probe was built without that database");
}

Json tally(const Relayed& relayed) {
  return {{"published", relayed.published}, {"failed", relayed.failed}};
}

RelayOptions relay_options(const Json& order) {
  RelayOptions options;
  options.batch_size = order.value("batch_size", options.batch_size);
  options.backoff_step = millis(order, "backoff_step_ms", options.backoff_step);
  options.backoff_max = millis(order, "backoff_max_ms", options.backoff_max);
  options.poll_interval = millis(order, "poll_interval_ms", options.poll_interval);
  return options;
}

/// A relay, whose `run` ends with the event `relayed`.
struct Relaying {
  explicit Relaying(const Json& order)
      : relay(order.at("store").get<std::string>(), order.at("url").get<std::string>(),
              relay_options(order)) {}
  ~Relaying() { relay.stop(); }

  Relay relay;
  std::jthread thread;
};

std::optional<Application> application;
std::optional<Relaying> relaying;

Json add_to_outbox(const Json& order) {
  return application->outbox.add_text(order.at("urn").get<std::string>(), order.at("data"),
                                      {.queue = order.value("queue", ""),
                                       .trace_id = order.value("trace_id", ""),
                                       .meta = extras_of(order.value("meta", Json::array()))});
}

Json run_relay(const Json&) {
  relaying->thread =
      std::jthread([&relay = relaying->relay] { emit("relayed", tally(relay.run())); });
  return {};
}

const Operations outbox_operations{
    {"outbox", [](const Json& order) { return application = open_application(order), Json(); }},
    {"sql", [](const Json& order) { return application->execute(order.at("text")), Json(); }},
    {"outbox_add", add_to_outbox},
    {"relay", [](const Json& order) { return relaying.emplace(order), Json(); }},
    {"relay_flush", [](const Json&) { return tally(relaying->relay.flush()); }},
    {"relay_drain", [](const Json&) { return tally(relaying->relay.drain()); }},
    {"relay_run", run_relay},
    {"relay_stop", [](const Json&) { return relaying->relay.stop(), Json(); }},
};

}  // namespace
}  // namespace koine::sdk::probe
