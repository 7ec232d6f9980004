#include "admin/calls/json.h"

#include <cmath>

#include "base/base64.h"
#include "base/overloaded.h"

namespace koine::admin {

std::string dumped(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Reply json_reply(const Json& json, int status) { return json_text_reply(dumped(json), status); }

Reply json_text_reply(std::string body, int status) {
  return {status, "application/json", std::move(body)};
}

Json json_of(const Value& value) {
  return std::visit<Json>(
      Overloaded{[](Value::Null) { return nullptr; },
                 [](const Decimal& it) { return it.unscaled / std::pow(10, it.scale); },
                 [](WallTime it) { return json_of(it); },
                 [](const Binary& it) { return Json{{"base64", encode_base64(it.bytes)}}; },
                 [](const Table& it) { return json_of(it); },
                 [](const Array& it) {
                   Json items = Json::array();
                   for (const Value& item : it) items.push_back(json_of(item));
                   return items;
                 },
                 [](const auto& it) { return it; }},
      value.data);
}

Json json_of(const Table& table) {
  Json object = Json::object();
  for (const Field& field : table) object.emplace(field.name, json_of(field.value));
  return object;
}

}  // namespace koine::admin
