#include "sdk/amqp10/conditions.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace koine::sdk::proton {
namespace {

constexpr std::size_t description_size_max = 1000;

constexpr std::array passing_conditions{"",
                                        "amqp:connection:forced",
                                        "amqp:internal-error",
                                        "amqp:link:detach-forced",
                                        "amqp:resource-deleted",
                                        "com.microsoft:operation-cancelled",
                                        "com.microsoft:server-busy",
                                        "com.microsoft:timeout"};

constexpr std::array lasting_conditions{"amqp:invalid-field", "amqp:link:message-size-exceeded",
                                        "amqp:not-allowed", "amqp:not-found",
                                        "amqp:unauthorized-access"};

std::string_view or_empty(const char* text) { return text != nullptr ? text : ""; }

bool is_among(pn_condition_t* condition, const auto& names) {
  return std::ranges::find(names, name_of(condition)) != names.end();
}

Fault fault_of(bool is_lost, pn_condition_t* condition, std::string_view what) {
  return {is_lost ? Fault::Kind::Lost : Fault::Kind::Refused,
          fmt::format("{}: {}", what, describe(condition))};
}

}  // namespace

std::string_view name_of(pn_condition_t* condition) {
  return or_empty(pn_condition_get_name(condition));
}

std::string describe(pn_condition_t* condition) {
  if (name_of(condition).empty()) return "it gave no reason";
  const std::string text =
      fmt::format("{} ({})", or_empty(pn_condition_get_description(condition)), name_of(condition));
  return printable(shortened(text, description_size_max));
}

Fault request_fault(pn_condition_t* condition, std::string_view what) {
  return fault_of(is_among(condition, passing_conditions), condition, what);
}

Fault connection_fault(pn_condition_t* condition, std::string_view what) {
  return fault_of(!is_among(condition, lasting_conditions), condition, what);
}

}  // namespace koine::sdk::proton
