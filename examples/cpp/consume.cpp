// Runs the jobs of produce.cpp or produce.py. Only the URL says which kind of broker has them.

#include <koine/koine.h>

#include <iostream>

using namespace std::chrono_literals;

// A handler names the type that it wants. Data that does not fit it fails the job.
struct Order {
  int order_id = 0;
  double amount = 0;
  std::string currency;
  // With this form a key may be missing.
  NLOHMANN_DEFINE_TYPE_INTRUSIVE_WITH_DEFAULT(Order, order_id, amount, currency)
};

struct Item {
  std::string sku;
  std::string title;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Item, sku, title)
};

struct Shipment {
  int order_id = 0;
  std::string carrier;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Shipment, order_id, carrier)
};

namespace {

bool consume_catalog(koine::Worker& worker) {
  int processed = 0;
  worker.on("urn:babel:orders:created", [&](const Order& order, const koine::Job& job) {
    std::cout << "[cpp] order created  id=" << order.order_id << " amount=" << order.amount << ' '
              << order.currency << "  trace=" << job.trace_id << "  (produced by \""
              << job.meta.lang << "\")\n";
    ++processed;
  });
  worker.on("urn:babel:catalog:item.indexed", [&](const Item& item, const koine::Job& job) {
    std::cout << "[cpp] item indexed   sku=" << item.sku << " title=\"" << item.title
              << "\"  (produced by \"" << job.meta.lang << "\")\n";
    ++processed;
  });

  // A service calls `run()` with no limits, and stops at SIGTERM.
  worker.run({.deliveries = 3, .idle = 15s});
  std::cout << "[cpp] processed " << processed << " message(s)\n";
  return processed == 3;
}

bool consume_shipping(koine::Worker& worker) {
  int handled = 0;
  worker.on("urn:babel:orders:created", [&](const Order& order, const koine::Job& job) {
    std::cout << "[cpp] orders:created  order_id=" << order.order_id << "  amount=" << order.amount
              << "  from lang=" << job.meta.lang << "  trace=" << job.trace_id
              << "  attempts=" << job.attempts << '\n';
    ++handled;
  });
  worker.on("urn:babel:orders:shipped", [&](const Shipment& shipment, const koine::Job& job) {
    std::cout << "[cpp] orders:shipped  order_id=" << shipment.order_id
              << "  carrier=" << shipment.carrier << "  from lang=" << job.meta.lang << '\n';
    ++handled;
  });

  const std::size_t consumed = worker.run({.deliveries = 4, .idle = 15s});
  std::cout << "[cpp] consumed " << consumed << " message(s), handled " << handled
            << " message(s)\n";
  return handled == 4;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: consume URL QUEUE catalog|shipping");
  koine::Worker worker(argv[1], {.queue = argv[2]});
  const bool is_catalog = std::string_view(argv[3]) == "catalog";
  const bool has_all = is_catalog ? consume_catalog(worker) : consume_shipping(worker);
  return has_all ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
