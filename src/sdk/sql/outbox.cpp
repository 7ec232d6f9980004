#include "koine/outbox.h"

#include <algorithm>

#include "base/text.h"
#include "envelope/json_scanner.h"
#include "sdk/sql/stores.h"
#include "sdk/transport/fault.h"

namespace koine::sdk {
namespace {

/// An error may quote any bytes of a broker's, and the column is text.
std::string storable_error(std::string_view error) {
  constexpr std::size_t error_size_max = 500;
  return std::string(shortened(printable(error), error_size_max));
}

class SqlOutboxStore final : public OutboxStore {
 public:
  explicit SqlOutboxStore(std::unique_ptr<Database> database)
      : database_(std::move(database)), statements_(or_throw(database_->prepare_outbox())) {}

  void save(std::string_view body, std::string_view queue) override {
    or_throw(database_->run(statements_.save, {body, queue}));
  }

  std::vector<OutboxRow> fetch_unpublished(std::size_t limit) override {
    std::vector<OutboxRow> rows;
    for (auto& row :
         or_throw(database_->run(statements_.fetch_unpublished, {std::to_string(limit)}))) {
      rows.push_back({.id = std::move(row[0]),
                      .queue = std::move(row[1]),
                      .body = std::move(row[2]),
                      .attempts = parse_integer<std::int64_t>(row[3]).value_or(0)});
    }
    return rows;
  }

  void mark_published(std::span<const std::string> ids) override {
    std::string array = "[";
    for (const std::string& id : ids) {
      if (array.size() > 1) array += ',';
      if (!envelope::append_json_string(array, id)) throw Error("a row's id must be UTF-8");
    }
    or_throw(database_->run(statements_.mark_published, {array + ']'}));
  }

  void mark_failed(std::string_view id, std::string_view error) override {
    or_throw(database_->run(statements_.mark_failed, {id, storable_error(error)}));
  }

  bool try_lock() override { return or_throw(database_->try_lock_outbox()); }
  void unlock() noexcept override { database_->unlock_outbox(); }

 private:
  std::unique_ptr<Database> database_;
  OutboxStatements statements_;
};

}  // namespace

std::shared_ptr<OutboxStore> sql_outbox_store(std::unique_ptr<Database> database) {
  return std::make_shared<SqlOutboxStore>(std::move(database));
}

}  // namespace koine::sdk
