#include "core/names.h"

#include <algorithm>
#include <cctype>

#include "envelope/stored_job.h"

namespace koine {

namespace {

/// Empty unless it has 32 hexadecimal digits, and otherwise only hyphens.
std::string digits_of(std::string_view id) {
  constexpr std::size_t digit_count = 32;
  std::string digits;
  for (const unsigned char character : id) {
    if (character == '-') continue;
    if (std::isxdigit(character) == 0) return {};
    digits += static_cast<char>(std::tolower(character));
  }
  return digits.size() == digit_count ? digits : "";
}

/// W3C's header is `VERSION-TRACE-SPAN-FLAGS`.
std::string trace_in(const Message& message) {
  const Value* header = find_field(message.headers, "traceparent");
  const std::string text = header != nullptr ? to_text(*header).value_or("") : "";
  return text.size() > 35 ? digits_of(text.substr(3, 32)) : "";
}

}  // namespace

void Names::add(const envelope::Envelope& job) {
  id = job.meta.id;
  trace_id = job.trace_id;
}

void Names::add(const Message& message) {
  const auto offer = [this](std::string& place, std::string name) {
    if (place.empty()) {
      place = std::move(name);
    } else if (!name.empty() && name != place) {
      others.push_back(std::move(name));
    }
  };
  offer(id, message.message_id.value_or(""));
  offer(trace_id, trace_in(message));
  offer(trace_id, message.correlation_id.value_or(""));
}

bool Names::has(std::string_view name) const {
  const std::string digits = digits_of(name);
  const auto is_it = [&](const std::string& own) {
    return !own.empty() && (own == name || (!digits.empty() && digits == digits_of(own)));
  };
  return is_it(id) || is_it(trace_id) || std::ranges::any_of(others, is_it);
}

Names names_of(const Codecs& codecs, const RawMessage& raw) {
  Names names;
  if (const std::optional<envelope::Envelope> job = envelope::outline_of(raw)) names.add(*job);
  names.add(codecs.decode(raw));
  return names;
}

}  // namespace koine
