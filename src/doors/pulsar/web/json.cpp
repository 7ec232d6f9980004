#include "doors/pulsar/web/json.h"

#include "doors/pulsar/topic.h"

namespace koine::pulsar {

Json parse_json(std::string_view text) {
  // Each value takes many times the memory of its text.
  constexpr int depth_max = 4;
  constexpr std::size_t events_max = 4 * properties_max;
  struct TooMuch {};
  std::size_t events = 0;
  try {
    Json document = Json::parse(
        text,
        [&](int depth, Json::parse_event_t, Json&) {
          if (depth > depth_max || ++events > events_max) throw TooMuch();
          return true;
        },
        false);
    if (!document.is_discarded()) return document;
    return {};
  } catch (const TooMuch&) {
    return {};
  }
}

std::string text_of(const Json& document) {
  return document.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string_view member_text(const Json& object, const char* name) {
  const auto found = object.find(name);
  return found != object.end() && found->is_string() ? found->get_ref<const std::string&>()
                                                     : std::string_view();
}

}  // namespace koine::pulsar
