#include "envelope/json_scanner.h"
#include "sdk/payload.h"
#include "tools/client/terminal.h"
#include "tools/jobs/commands.h"
#include "tools/jobs/connecting.h"
#include "tools/jobs/line_reader.h"

namespace koine::jobs {
namespace {

/// An object or an array of them, and not text such as `[INFO] started`.
bool starts_like_json(std::string_view line) {
  if (line.starts_with('[')) line = envelope::trimmed(line.substr(1));
  return line.empty() || line.starts_with('{');
}

/// A line of a pretty-printed file must not pass for a message of plain text.
Result<void> refuse_broken_json(std::string_view line) {
  line = envelope::trimmed(line);
  envelope::JsonScanner json(line);
  json.value();
  if (json.finish() || !starts_like_json(line)) return {};
  return Failure{
      fmt::format("{}; each line must be one whole value, as `jq -c` writes it", json.fault())};
}

class Sender {
 public:
  Sender(const SendOptions& options, sdk::Connection connection)
      : options_(options),
        connection_(std::move(connection)),
        schemas_(options.registry.empty() ? nullptr : sdk::load_schemas(options.registry)),
        labels_{.headers = {options.headers.begin(), options.headers.end()}} {}

  Result<void> send_one(std::string body) {
    KOINE_TRY(add(std::move(body)));
    return flush();
  }

  Result<void> send_lines() {
    LineReader reader;
    for (;;) {
      Result<std::vector<Line>> lines = reader.read();
      KOINE_TRY(lines);
      if (lines->empty()) return {};
      for (Line& line : *lines) {
        Result<void> added = refuse_broken_json(line.text);
        if (added) added = add(std::move(line.text));
        if (added) continue;
        KOINE_TRY(flush());
        return Failure{fmt::format("line {}: {}", line.number, added.error().message)};
      }
      KOINE_TRY(flush());
    }
  }

  [[nodiscard]] std::size_t sent_count() const { return sent_count_; }

 private:
  Result<void> add(std::string body) try {
    std::optional<sdk::Envelope> job;
    if (options_.urn) {
      job = sdk::make_envelope(*options_.urn, std::move(body),
                               {options_.to.queue, options_.trace_id});
      body = sdk::encode(*job);
    } else if (auto decoded = envelope::decode(body)) {
      job = std::move(decoded->envelope);
    }
    if (job) sdk::require_valid(schemas_.get(), job->job, job->data);
    sdk::Parcel& parcel = parcels_.emplace_back(sdk::make_parcel(
        std::move(body), job ? &*job : nullptr, labels_, connection_.traits().binding));
    parcel.key = options_.key;
    parcel.delay = options_.delay;
    if (options_.json) {
      report_ += fmt::format(R"({{"id":{},"trace_id":{}}})"
                             "\n",
                             job ? client::json_string(job->meta.id) : "null",
                             job ? client::json_string(job->trace_id) : "null");
    } else if (options_.urn) {
      report_ += job->meta.id + '\n';
    }
    return {};
  } catch (const sdk::Error& error) {
    return Failure{error.what()};
  }

  Result<void> flush() {
    if (parcels_.empty()) return {};
    KOINE_TRY(worded(connection_.send(options_.to.queue, parcels_)));
    sent_count_ += std::exchange(parcels_, {}).size();
    return client::write_out(std::exchange(report_, {}));
  }

  const SendOptions& options_;
  sdk::Connection connection_;
  std::shared_ptr<sdk::Schemas> schemas_;
  sdk::Labels labels_;
  std::vector<sdk::Parcel> parcels_;
  /// What to print once `parcels_` are confirmed.
  std::string report_;
  std::size_t sent_count_ = 0;
};

}  // namespace

Result<void> send(const SendOptions& options) {
  Result<sdk::Connection> connection = connect(options.to.url);
  KOINE_TRY(connection);
  if (!options.headers.empty() && !connection->traits().has_headers)
    return Failure{"this transport has no headers"};
  Sender sender(options, std::move(*connection));
  if (options.body) return sender.send_one(*options.body);
  const Result<void> sent = sender.send_lines();
  if (sent) return {};
  return Failure{fmt::format("{} ({} confirmed before that)", sent.error().message,
                             client::count_of_messages(sender.sent_count()))};
}

}  // namespace koine::jobs
