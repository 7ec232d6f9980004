// Lets jobs fail, looks at them on the dead-letter queue, and sends them back.

#include <koine/koine.h>

#include <iostream>

using namespace std::chrono_literals;

namespace {

constexpr const char* created = "urn:babel:orders:created";

// This worker's handler always throws, and it has none for the catalog.
void fail_deliveries(const std::string& url, const std::string& queue, std::size_t count) {
  koine::Worker worker(url, {.queue = queue,
                             .max_attempts = 3,
                             .dead_letter = true,
                             .on_unknown_urn = koine::UnknownUrn::DeadLetter});
  worker.on(created, [](const koine::Job&) { throw std::runtime_error("the database is down"); });
  worker.run({.deliveries = count, .idle = 15s});
}

// A dry run leaves every job where it is.
std::size_t triage(const std::string& url, const std::string& queue) {
  const koine::RedriveResult result = koine::redrive(url, queue + ".dlq", {.dry_run = true});
  for (const koine::RedriveItem& item : result.items) {
    std::cout << "[cpp] dead " << item.urn << "  id=" << item.id << "  reason=" << item.reason
              << "  attempts=" << item.attempts << '\n';
  }
  std::cout << "[cpp] triaged " << result.items.size() << " dead-lettered message(s)\n";
  return result.items.size();
}

std::size_t send_back_and_run(const std::string& url, const std::string& queue) {
  const std::size_t moved = koine::redrive(url, queue + ".dlq").redriven;
  std::cout << "[cpp] moved " << moved << " message(s)\n";

  koine::Worker worker(url, {.queue = queue});
  worker.otherwise([](const koine::Job& job) {
    std::cout << "[cpp] back " << job.job << "  id=" << job.meta.id << "  attempts=" << job.attempts
              << "  dead_letter=" << (job.dead_letter ? "present" : "none") << '\n';
  });
  return worker.run({.deliveries = moved, .idle = 15s});
}

// With `bypass` the handler runs again, but can leave out what must not happen twice.
std::size_t count_emails_of_replay(const std::string& url, const std::string& queue, bool bypass) {
  koine::Producer(url, {.queue = queue}).publish(created, {{"order_id", 1042}});
  fail_deliveries(url, queue, 3);
  koine::redrive(url, queue + ".dlq", {.max = 1, .bypass = bypass});

  koine::Json emails = koine::Json::array();
  koine::Worker worker(url, {.queue = queue});
  worker.on(created, [&emails](const koine::Json& order, const koine::Job& job) {
    job.unless_replay([&] { emails.push_back(order.at("order_id")); });
  });
  if (worker.run({.deliveries = 1, .idle = 15s}) == 0) throw std::runtime_error("no job came back");
  std::cout << "[cpp] " << (bypass ? "with" : "without") << " bypass: emails " << emails << '\n';
  return emails.size();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: redrive URL QUEUE, after a catalog is produced");
  const std::string url = argv[1];
  const std::string queue = argv[2];
  koine::on_warning([](std::string_view line) { std::cout << "[cpp] warning: " << line << '\n'; });

  // Three for each of the two orders, and one for the item.
  fail_deliveries(url, queue, 7);
  const bool went_well = triage(url, queue) == 3 && send_back_and_run(url, queue) == 3 &&
                         count_emails_of_replay(url, queue, false) == 1 &&
                         count_emails_of_replay(url, queue, true) == 0;
  return went_well ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
