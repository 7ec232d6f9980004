#include "wire/bmq/control_codec.h"

#include "base/text.h"
#include "wire/bmq/ber.h"
#include "wire/bmq/json.h"

namespace koine::bmq {
namespace {

/// In BER a choice is always a field of something.
template <typename Variant>
struct LoneChoice {
  Variant& variant;

  static void describe(auto& self, auto&& field) { field("", self.variant); }
};

/// Brackets inside strings do not count.
bool is_shallow_json(ByteView text) {
  int depth = 0;
  bool is_in_string = false;
  for (std::size_t at = 0; at < text.size() && depth <= control_depth_max; ++at) {
    const char c = text[at];
    if (c == '\\') ++at;
    if (c == '"') is_in_string = !is_in_string;
    if (is_in_string) continue;
    if (c == '[' || c == '{') ++depth;
    if (c == ']' || c == '}') --depth;
  }
  return depth <= control_depth_max;
}

template <typename T>
bool read_control_event(const Event& event, T& message) {
  std::optional<ByteView> body = without_padding(event.body);
  if (!body) return false;
  if (event.encoding == Encoding::Json) {
    return is_shallow_json(*body) && json::read(json::Json::parse(*body, nullptr, false), message);
  }
  const std::optional<ber::Element> element = ber::take_element(*body);
  return element && ber::read(*element, message);
}

template <typename T>
void write_control_event(Buffer& out, Encoding encoding, const T& message) {
  const auto write_body = [&] {
    const std::size_t start = out.size();
    if (encoding == Encoding::Json) {
      out.append(json::write(message).dump(-1, ' ', false, json::Json::error_handler_t::replace));
    } else {
      ber::write_constructed(out, ber::sequence, message);
    }
    write_padding(out, start);
  };
  write_event(out, EventType::Control, write_body, encoding);
}

}  // namespace

bool has_feature(std::string_view features, std::string_view name, std::string_view value) {
  while (!features.empty()) {
    std::string_view feature = take_until(features, ';');
    if (take_until(feature, ':') != name) continue;
    while (!feature.empty()) {
      if (take_until(feature, ',') == value) return true;
    }
  }
  return false;
}

std::optional<Negotiation> parse_negotiation(const Event& event) {
  Negotiation negotiation;
  LoneChoice<Negotiation> message{negotiation};
  if (!read_control_event(event, message)) return std::nullopt;
  return negotiation;
}

std::optional<Control> parse_control(const Event& event) {
  Control control;
  if (!read_control_event(event, control)) return std::nullopt;
  return control;
}

void write_negotiation(Buffer& out, Encoding encoding, const Negotiation& negotiation) {
  write_control_event(out, encoding, LoneChoice<const Negotiation>{negotiation});
}

void write_control(Buffer& out, Encoding encoding, const Control& control) {
  write_control_event(out, encoding, control);
}

}  // namespace koine::bmq
