// Publishes a few jobs. Only the URL says which kind of broker gets them.

#include <koine/koine.h>

#include <iostream>

// A job's data is JSON written in place, or any type that has `to_json`.
struct Shipment {
  int order_id = 0;
  std::string carrier;
  NLOHMANN_DEFINE_TYPE_INTRUSIVE(Shipment, order_id, carrier)
};

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: produce URL QUEUE catalog|shipping");
  koine::Producer producer(argv[1], {.queue = argv[2]});

  const auto publish = [&producer](std::string_view urn, const koine::Json& data) {
    const std::string id = producer.publish(urn, data);  // Returns once the broker has it.
    std::cout << "[cpp] published " << urn << "  id=" << id << '\n';
  };

  const std::string_view created = "urn:babel:orders:created";
  if (std::string_view(argv[3]) == "catalog") {
    publish(created, {{"order_id", 1042}, {"amount", 99.9}, {"currency", "USD"}});
    publish(created, {{"order_id", 1043}, {"amount", 12.5}, {"currency", "EUR"}});
    publish("urn:babel:catalog:item.indexed", {{"sku", "WIDGET-1"}, {"title", "Café Widget ☕"}});
  } else {
    publish(created, {{"order_id", 1001}, {"amount", 19.99}});
    publish(created, {{"order_id", 1002}, {"amount", 39.98}});
    publish(created, {{"order_id", 1003}, {"amount", 59.97}});
    publish("urn:babel:orders:shipped", Shipment{.order_id = 1002, .carrier = "DHL"});
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
