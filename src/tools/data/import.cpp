#include <fmt/core.h>

#include "doors/amqp09/door.h"
#include "tools/data/commands.h"
#include "tools/data/database_staging.h"
#include "tools/data/directory_staging.h"
#include "tools/data/line_codec.h"
#include "tools/data/line_file.h"
#include "tools/data/progress.h"
#include "tools/data/stored_hosts.h"

namespace koine::data {
namespace {

class Import {
 public:
  Import(Staging& staging, const Storage& storage) : staging_(staging), storage_(storage) {}

  Result<void> add(std::string_view line) {
    const Result<item::Item> item = decode_line(line);
    KOINE_TRY(item);
    if (std::holds_alternative<item::Start>(*item)) {
      KOINE_TRY(require_end());
      awaits_end_ = true;
      return {};
    }
    if (std::holds_alternative<item::End>(*item)) {
      awaits_end_ = false;
      return {};
    }
    if (const auto* host = std::get_if<item::Host>(&*item)) KOINE_TRY(enter(host->name));
    if (builder_ == nullptr) KOINE_TRY(enter("/"));
    if (const auto* binding = std::get_if<item::Binding>(&*item)) add_builtin_ends(*binding);
    KOINE_TRY(builder_->add(*item));
    counts_->add(*item);
    return {};
  }

  [[nodiscard]] Result<void> require_end() const {
    if (awaits_end_) return Failure{R"(the export is cut short: it has no line of type "end")"};
    return {};
  }

  [[nodiscard]] Report report() const {
    Report report;
    for (const auto& [name, counts] : hosts_) {
      report.hosts.push_back({.name = name, .keys = counts.keys.size()});
      for (const auto& [queue, count] : counts.messages)
        report.hosts.back().queues.push_back({queue, count});
    }
    report.verdict = fmt::format("Messages imported: {}.", report.message_count());
    return report;
  }

 private:
  struct Counts {
    /// By queue.
    std::map<std::string, std::uint64_t> messages;
    std::set<std::pair<std::uint32_t, std::string>> keys;

    void add(const item::Item& item) {
      if (const auto* queue = std::get_if<item::Queue>(&item)) messages.try_emplace(queue->name);
      if (const auto* message = std::get_if<item::Message>(&item)) ++messages[message->queue];
      if (std::holds_alternative<item::Delayed>(item)) ++messages[""];
      if (const auto* key = std::get_if<item::Key>(&item)) keys.emplace(key->space, key->name);
    }
  };

  Result<void> enter(const std::string& host) {
    const Result<Staging::Host*> staged = staging_.stage(host);
    KOINE_TRY(staged);
    builder_ = (*staged)->builder.get();
    counts_ = &hosts_[host];
    return require_whole((*staged)->before, storage_);
  }

  /// Every host has exchanges such as `amq.topic`, but one that was never served lacks them.
  void add_builtin_ends(const item::Binding& binding) {
    for (const auto& [name, spec] : builtin_exchanges_) {
      if (name != binding.exchange && name != binding.to_exchange) continue;
      // If it exists with other settings, that one is meant.
      std::ignore = builder_->add(item::Exchange{name, spec});
    }
  }

  const std::vector<std::pair<std::string, ExchangeSpec>> builtin_exchanges_ =
      amqp09::builtin_exchanges();
  Staging& staging_;
  const Storage& storage_;
  StoreBuilder* builder_ = nullptr;
  std::map<std::string, Counts> hosts_;
  Counts* counts_ = nullptr;
  bool awaits_end_ = false;
};

Result<Report> import_into(Staging& staging, const Storage& storage, LineReader& lines) {
  Import job(staging, storage);
  Progress progress("importing");
  for (;;) {
    const auto line = lines.next();
    if (!line) return lines.at_line(line.error());
    const Result<void> added = *line ? job.add(**line) : job.require_end();
    if (!added) return lines.at_line(added.error());
    if (!*line) break;
    progress.add((*line)->size());
  }
  Report report = job.report();
  if (report.hosts.empty()) return Failure{"the input has no lines to import"};
  KOINE_TRY(staging.install());
  return report;
}

Result<Report> import_into_directory(const Storage& storage, LineReader& lines) {
  const auto directory = DataDirectory::open(storage.data_dir, DataDirectory::IfMissing::Create);
  KOINE_TRY(directory);
  DirectoryStaging staging(*directory, storage.data_dir);
  return import_into(staging, storage, lines);
}

Result<Report> import_into_database(const Storage& storage, LineReader& lines) {
  Database database(storage.journal_url.value_or(""));
  DatabaseStaging staging(database);
  KOINE_TRY(staging.begin());
  return import_into(staging, storage, lines);
}

}  // namespace

Result<Report> import_lines(const Storage& storage, const std::string& file) {
  LineReader lines;
  KOINE_TRY(lines.open(file));
  if (storage.journal_url) return import_into_database(storage, lines);
  std::error_code ignored;
  const bool is_new = !std::filesystem::exists(storage.data_dir, ignored);
  Result<Report> report = import_into_directory(storage, lines);
  if (!report && is_new) std::filesystem::remove(storage.data_dir, ignored);
  return report;
}

}  // namespace koine::data
