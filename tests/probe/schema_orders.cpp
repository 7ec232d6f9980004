#include "options.h"
#include "probe.h"

namespace koine::sdk::probe {
namespace {

/// Calls `method` of the order's `schemas` on its `urn` and `data`.
template <typename Method, typename... MaybeCipher>
Json ask_schemas(const Json& order, Method method, const MaybeCipher&... cipher) {
  return std::invoke(method, load_schemas(order.at("schemas").get<std::string>()),
                     order.at("urn").get<std::string>(), order.at("data").get<std::string>(),
                     cipher...);
}

const Operations schema_operations{
    {"violations", [](const Json& order) { return ask_schemas(order, &Schemas::violations); }},
    {"mask", [](const Json& order) { return ask_schemas(order, &Schemas::mask); }},
    {"protect",
     [](const Json& order) { return ask_schemas(order, &Schemas::protect, *cipher_of(order)); }},
    {"unprotect",
     [](const Json& order) { return ask_schemas(order, &Schemas::unprotect, *cipher_of(order)); }},
};

}  // namespace
}  // namespace koine::sdk::probe
