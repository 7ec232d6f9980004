#include "server/hosts.h"

#include <algorithm>
#include <filesystem>
#include <random>

#include "journal/file/file_journal.h"
#include "server/doors.h"

namespace koine {

void Hosts::CountedWorker::submit(std::function<void()> job, std::function<void()> done) {
  ++job_count_;
  worker_.submit(std::move(job), [this, done = std::move(done)] {
    done();
    --job_count_;
  });
}

Hosts::Hosts(EventLoop& loop, const Now& now, const Config& config, Hooks hooks)
    : loop_(loop),
      now_(now),
      config_(config),
      hooks_(std::move(hooks)),
      codecs_(all_codecs()),
      reads_(loop, "koine-read"),
      housekeeping_(loop, "koine-tidy") {}

Hosts::~Hosts() {
  // Their jobs point into the journals.
  reads_.stop();
  housekeeping_.stop();
  for (Served& served : served_) served.thread.stop();
  for (Served& closed : closed_) closed.thread.stop();
}

std::string Hosts::place() const { return std::filesystem::absolute(config_.data_dir).string(); }

Result<void> Hosts::open() {
  auto directory = DataDirectory::open(config_.data_dir, DataDirectory::IfMissing::Create);
  KOINE_TRY(directory);
  directory_ = std::move(*directory);
  return {};
}

Result<std::vector<std::string>> Hosts::host_names() const { return directory_->host_names(); }

Result<Host*> Hosts::open_host(const std::string& name, std::shared_ptr<const Policies> policies) {
  const std::string subject = describe_host(name);
  if (const Result<void> room = hooks_.make_room(served_.size() + 1); !room)
    return Failure{fmt::format("cannot open {}: {}", subject, room.error().message)};
  Served& served = served_.emplace_back(*this, name);
  const Result<void> recovered = recover(served, std::move(policies));
  if (recovered) return served.host.get();
  closed_.splice(closed_.end(), served_, std::prev(served_.end()));
  return Failure{
      fmt::format("cannot open {0}: {1}. If its data is damaged, `koine check --data-dir "
                  "{2}` names each fault, and `koine repair --data-dir {2}` saves the rest",
                  subject, recovered.error().message, config_.data_dir)};
}

Result<void> Hosts::recover(Served& served, std::shared_ptr<const Policies> policies) {
  auto disk = directory_->open_host(served.name);
  KOINE_TRY(disk);
  served.disk = std::move(*disk);
  std::random_device random;
  FileJournalOptions layout{.store_id = std::uniform_int_distribution<std::uint64_t>()(random)};
  if (served.name == catalog_host) layout.segment_size = mebibyte;
  auto journal =
      open_file_journal(*served.disk, {served.commits, served.reads, served.housekeeping}, layout);
  KOINE_TRY(journal);
  served.journal = std::move(*journal);
  auto host = Host::open(*served.journal, options_for(served.name, config_, std::move(policies)),
                         codecs_, now_);
  KOINE_TRY(host);
  served.host = std::move(*host);
  return {};
}

void Hosts::delete_host(const std::string& name, std::function<void(Result<void>)> done) {
  if (const auto open = std::ranges::find(served_, name, &Served::name); open != served_.end()) {
    closed_.splice(closed_.end(), served_, open);
  } else {
    closed_.emplace_back(*this, name);
  }
  closed_.back().on_deleted = std::move(done);
}

void Hosts::remove_files(Served& closed) {
  if (closed.host) hooks_.forget(*closed.host);
  closed.host.reset();
  closed.journal.reset();
  closed.disk.reset();
  const auto outcome = std::make_shared<Result<void>>();
  closed.commits.submit(
      [this, outcome, name = closed.name] { *outcome = directory_->remove_host(name); },
      [outcome, done = std::exchange(closed.on_deleted, nullptr)] { done(*outcome); });
}

void Hosts::advance() {
  for (const Served& served : served_) served.host->advance();
  for (Served& closed : closed_) {
    if (closed.job_count == 0 && closed.on_deleted) remove_files(closed);
  }
  closed_.remove_if([](const Served& closed) { return closed.job_count == 0; });
}

Instant Hosts::deadline() const {
  Instant first = never;
  for (const Served& served : served_) first = std::min(first, served.host->deadline());
  return first;
}

std::uint64_t Hosts::progress() const {
  std::uint64_t sum = 0;
  for (const Served& served : served_) sum += served.host->progress();
  return sum;
}

std::optional<Failure> Hosts::failure() const {
  for (const Served& served : served_) {
    if (served.host->failure()) return served.host->failure();
  }
  return std::nullopt;
}

void Hosts::stop() {
  for (const Served& served : served_) served.host->stop();
}

bool Hosts::have_stopped() const {
  return std::ranges::all_of(served_, [](const Served& it) { return it.host->has_stopped(); });
}

}  // namespace koine
