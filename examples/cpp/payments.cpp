// Charges a payment once, although its job is delivered twice.

#include <koine/koine.h>

#include <iostream>

using namespace std::chrono_literals;

struct Payment {
  std::string payment_id;
  int amount_cents = 0;
  std::string currency;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Payment, payment_id, amount_cents, currency)
};

namespace {

// Two calls of `publish` would make two jobs. A duplicate has the same id.
void publish_twice(const std::string& url, const std::string& queue) {
  const std::string data = koine::data_text(Payment{"pay_7f3a", 4200, "EUR"});
  const koine::Envelope job =
      koine::make_envelope("urn:babel:payments:charge", data, {.queue = queue});
  koine::Producer producer(url);
  for (int copy = 0; copy < 2; ++copy) {
    producer.publish_encoded(queue, koine::encode(job));
    std::cout << "[cpp] published " << job.job << "  id=" << job.meta.id << '\n';
  }
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: payments URL QUEUE STORE_URL");
  const std::string url = argv[1];
  const std::string queue = argv[2];
  // No other process can reach a queue in memory.
  if (url == "memory://") publish_twice(url, queue);

  // The store keeps the id of each job that has succeeded, here for a day.
  koine::Worker worker(
      url, {.queue = queue, .idempotency = koine::open_idempotency_store(argv[3], 24h)});
  std::size_t charges = 0;
  worker.on("urn:babel:payments:charge", [&charges](const Payment& payment) {
    std::cout << "[cpp] charged " << payment.payment_id << "  " << payment.amount_cents << ' '
              << payment.currency << '\n';
    ++charges;
  });

  const std::size_t deliveries = worker.run({.deliveries = 2, .idle = 15s});
  std::cout << "[cpp] skipped " << deliveries - charges << " delivery(ies)\n"
            << "[cpp] handled " << deliveries << " delivery(ies), " << charges << " charge(s)\n";
  if (deliveries != 2 || charges != 1) return 1;
  std::cout << "[ok] exactly-once effect from at-least-once delivery\n";
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
