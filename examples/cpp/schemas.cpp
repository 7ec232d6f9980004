// Checks each job's data against its URN's schema, as it is published and again before it runs.

#include <koine/koine.h>

#include <iostream>

using namespace std::chrono_literals;

struct Order {
  int order_id = 0;
  double amount = 0;
  std::string currency;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Order, order_id, amount, currency)
};

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: schemas URL QUEUE REGISTRY");
  const auto schemas = koine::load_schemas(argv[3]);

  koine::Producer producer(argv[1], {.queue = argv[2], .schemas = schemas});
  std::size_t published = 0;
  std::size_t rejected = 0;
  for (const Order& order : {Order{1042, 99.9, "USD"}, Order{1043, -5, "GBP"}}) {
    try {
      producer.publish("urn:babel:orders:created", order);
      std::cout << "[cpp] order " << order.order_id << " published\n";
      ++published;
    } catch (const koine::InvalidData& error) {
      std::cout << "[cpp] order " << order.order_id << " rejected: " << error.what() << '\n';
      ++rejected;
    }
  }
  std::cout << "[cpp] published " << published << ", rejected " << rejected << '\n';

  // Not every producer checks, so the worker does too.
  koine::Worker worker(argv[1], {.queue = argv[2], .schemas = schemas});
  int handled = 0;
  worker.on("urn:babel:orders:created", [&handled](const Order& order) {
    std::cout << "[cpp] order " << order.order_id << " received: " << order.amount << ' '
              << order.currency << '\n';
    ++handled;
  });
  worker.run({.deliveries = published, .idle = 15s});
  std::cout << "[cpp] handled " << handled << " message(s)\n";
  return rejected == 1 && handled == 1 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
