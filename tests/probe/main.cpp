#include <iostream>
#include <map>
#include <mutex>

#include "base/base64.h"
#include "koine/log.h"
#include "probe.h"

namespace koine::sdk::probe {
namespace {

std::map<std::string, Operation>& all_operations() {
  static std::map<std::string, Operation> operations;
  return operations;
}

void write_line(const Json& line) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::cout << line.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n' << std::flush;
}

Json answer(const std::string& line) try {
  const Json order = Json::parse(line);
  return {{"reply", all_operations().at(order.at("op"))(order)}};
} catch (const Faulted& fault) {
  constexpr std::array kinds{"lost", "refused", "unsupported", "expired"};
  return {{"error", fault.what()}, {"kind", kinds.at(static_cast<std::size_t>(fault.kind))}};
} catch (const Error& error) {
  return {{"error", error.what()}, {"kind", "error"}};
}

}  // namespace

Operations::Operations(std::initializer_list<std::pair<const std::string, Operation>> operations) {
  all_operations().insert(operations);
}

void emit(std::string_view event, Json fields) {
  fields["event"] = event;
  write_line(fields);
}

std::string body_of(const Json& order) {
  return decode_base64(order.at("body").get<std::string>()).value();
}

Millis millis(const Json& order, const char* key, Millis otherwise) {
  return Millis(order.value(key, otherwise.count()));
}

Extras extras_of(const Json& pairs) {
  Extras extras;
  for (const Json& pair : pairs) extras.push_back({pair.at(0), pair.at(1).dump()});
  return extras;
}

}  // namespace koine::sdk::probe

int main() try {
  namespace probe = koine::sdk::probe;
  koine::sdk::on_warning([](std::string_view text) { probe::emit("warning", {{"text", text}}); });
  for (std::string line; std::getline(std::cin, line);) probe::write_line(probe::answer(line));
  probe::all_operations().at("stop_all")({});
  probe::all_operations().at("close_all")({});
} catch (const std::exception& error) {
  std::cerr << "the probe was given a wrong order: " << error.what() << '\n';
  return 2;
}
