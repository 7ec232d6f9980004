#include <map>

#include "base/base64.h"
#include "probe.h"
#include "sdk/rules.h"
#include "sdk/schemes.h"

namespace koine::sdk::probe {
namespace {

std::map<int, std::unique_ptr<Transport>> transports;
/// A delivery may outlive its transport.
std::vector<Delivery> deliveries;

Transport& transport_of(const Json& order) { return *transports.at(order.at("transport")); }
const Delivery& delivery_of(const Json& order) { return deliveries.at(order.at("delivery")); }
std::string queue_of(const Json& order) { return order.at("queue"); }

/// `{"body", "headers", "key", "delay_ms", "version", "is_repeat"}`, with the binding's projection.
Parcel parcel_of(const Json& given, const Transport& transport) {
  Labels labels{.headers = given.value("headers", Headers())};
  if (given.contains("version")) labels.version = Value{given["version"].get<std::string>()};
  Parcel parcel = make_parcel(body_of(given), labels, transport.traits().binding);
  if (given.contains("key")) parcel.key = given["key"];
  parcel.delay = millis(given, "delay_ms");
  parcel.is_repeat = given.value("is_repeat", false);
  return parcel;
}

Json describe(const Delivery& delivery, const Traits& traits) {
  const Labels labels = envelope::read_labels(delivery.parcel.properties, traits.binding);
  Json all_headers = Json::object();
  for (const Field& field : delivery.parcel.properties.headers)
    all_headers[field.name] = to_text(field.value).value_or("");
  const WorkerOptions options;
  const std::variant<Job, Settlement> examined = Rules(options, traits).examine(delivery);
  const Job* const job = std::get_if<Job>(&examined);
  return {{"body", encode_base64(delivery.parcel.body)},
          {"headers", labels.headers},
          {"all_headers", all_headers},
          {"key", delivery.parcel.key ? Json(*delivery.parcel.key) : Json()},
          {"redeliveries", delivery.redeliveries},
          {"attempts", job != nullptr ? Json(job->attempts) : Json()},
          {"verdict", job != nullptr ? "job" : std::get<Settlement>(examined).reason}};
}

Json receive(const Json& order) {
  Transport& transport = transport_of(order);
  std::optional<Delivery> delivery =
      must(transport.receive(queue_of(order), millis(order, "wait_ms"), order.at("window")));
  if (!delivery) return {};
  Json described = describe(*delivery, transport.traits());
  described["delivery"] = deliveries.size();
  deliveries.push_back(std::move(*delivery));
  return described;
}

Json traits(const Json& order) {
  const Traits traits = transport_of(order).traits();
  return {{"has_headers", traits.has_headers},
          {"can_retry", traits.can_retry},
          {"can_back_off", traits.can_back_off},
          {"has_lease_timer", traits.has_lease_timer},
          {"has_lasting_receipts", traits.has_lasting_receipts}};
}

/// For what answers only with success or a fault.
Operation call(const std::function<Outcome<void>(Transport&, const Json&)>& act) {
  return [act](const Json& order) {
    must(act(transport_of(order), order));
    return Json();
  };
}

Outcome<void> send(Transport& transport, const Json& order) {
  std::vector<Parcel> parcels;
  for (const Json& given : order.at("parcels")) parcels.push_back(parcel_of(given, transport));
  return transport.send(queue_of(order), parcels);
}

Outcome<void> acknowledge(Transport& transport, const Json& order) {
  std::vector<Delivery> chosen;
  for (const Json& number : order.at("deliveries")) chosen.push_back(deliveries.at(number));
  return transport.acknowledge(chosen);
}

const Operations transport_operations{
    {"open",
     [](const Json& order) {
       Url url = must(parse_broker_url(order.at("url").get<std::string>()));
       return add_transport(must(open_transport(url)));
     }},
    {"close", [](const Json& order) { return transports.erase(order.at("transport").get<int>()); }},
    {"close_all", [](const Json&) { return std::exchange(transports, {}).size(); }},
    {"traits", traits},
    {"receive", receive},
    {"send", call(send)},
    {"acknowledge", call(acknowledge)},
    {"stop_receiving",
     call([](Transport& transport, const Json&) { return transport.stop_receiving(); })},
    {"keep_alive", call([](Transport& transport, const Json&) { return transport.keep_alive(); })},
    {"give_back", call([](Transport& transport, const Json& order) {
       return transport.give_back(delivery_of(order));
     })},
    {"retry", call([](Transport& transport, const Json& order) {
       return transport.retry(queue_of(order), delivery_of(order), parcel_of(order, transport));
     })},
    {"dead_letter", call([](Transport& transport, const Json& order) {
       return transport.dead_letter(queue_of(order), delivery_of(order),
                                    parcel_of(order, transport));
     })},
    {"reject", call([](Transport& transport, const Json& order) {
       return transport.reject(delivery_of(order), order.at("reason").get<std::string>(),
                               "by a test");
     })},
};

}  // namespace

int add_transport(std::unique_ptr<Transport> transport) {
  static int last_number = 0;
  transports.emplace(++last_number, std::move(transport));
  return last_number;
}

}  // namespace koine::sdk::probe
