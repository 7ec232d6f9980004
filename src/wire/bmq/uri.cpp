#include "wire/bmq/uri.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

namespace koine::bmq {
namespace {

constexpr std::string_view uri_scheme = "bmq://";

/// Removes `mark` and all that follows it from `text`, and gives what followed.
std::optional<std::string_view> cut_at(std::string_view& text, std::string_view mark) {
  const std::size_t place = text.find(mark);
  if (place == std::string_view::npos) return std::nullopt;
  const std::string_view tail = text.substr(place + mark.size());
  text = text.substr(0, place);
  return tail;
}

Result<void> check_uri_name(std::string_view part, std::string_view text) {
  if (text.empty()) return Failure{fmt::format("missing {}", part)};
  if (is_uri_name(text)) return {};
  return Failure{fmt::format("the {} may hold only letters, digits, '-', '_' and '.'", part)};
}

}  // namespace

std::string Uri::canonical() const {
  return fmt::format("{}{}{}{}/{}", uri_scheme, domain, tier.empty() ? "" : ".~", tier, queue);
}

std::string Uri::text() const {
  return app_id.empty() ? canonical() : canonical() + "?id=" + app_id;
}

bool is_uri_name(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '-' ||
           c == '_' || c == '.';
  });
}

Result<Uri> parse_uri(std::string_view text) {
  if (!text.starts_with(uri_scheme)) return Failure{"it must begin with bmq://"};
  text.remove_prefix(uri_scheme.size());
  const std::optional<std::string_view> query = cut_at(text, "?");
  const std::string_view queue = cut_at(text, "/").value_or("");
  const std::optional<std::string_view> tier = cut_at(text, ".~");
  KOINE_TRY(check_uri_name("domain", text));
  if (tier && (!is_uri_name(*tier) || tier->find_first_of("._") != std::string_view::npos)) {
    return Failure{"the tier must be letters, digits and '-'"};
  }
  KOINE_TRY(check_uri_name("queue", queue));
  if (queue.size() > queue_name_size_max) {
    return Failure{fmt::format("the queue is longer than {} characters", queue_name_size_max)};
  }
  Uri uri{std::string(text), std::string(tier.value_or("")), std::string(queue)};
  if (query) {
    if (!query->starts_with("id=")) return Failure{"the only query is ?id=APP"};
    uri.app_id = query->substr(3);
    KOINE_TRY(check_uri_name("app id", uri.app_id));
  }
  return uri;
}

}  // namespace koine::bmq
