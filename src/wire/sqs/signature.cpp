#include "wire/sqs/signature.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <vector>

#include "base/digest.h"
#include "base/hex.h"
#include "base/percent.h"
#include "base/text.h"
#include "wire/sqs/characters.h"

namespace koine::sqs {
namespace {

constexpr std::string_view algorithm = "AWS4-HMAC-SHA256";
/// The date, the region, the service and a closing word.
constexpr int scope_part_count = 4;

std::string canonical_query(std::string_view query) {
  std::vector<FormField> fields;
  while (const std::optional<FormField> field = take_form_field(query)) {
    if (field->name == "X-Amz-Signature") continue;
    fields.push_back({percent_encoded(field->name), percent_encoded(field->value)});
  }
  std::ranges::sort(fields);
  std::string text;
  for (const auto& [name, value] : fields) {
    text += fmt::format("{}{}={}", text.empty() ? "" : "&", name, value);
  }
  return text;
}

std::string canonical_headers(const SignedParts& request, std::string_view names) {
  std::string text;
  // Or a few bytes of names could repeat a long value thousands of times.
  std::set<std::string_view> seen;
  while (!names.empty()) {
    const std::string_view name = take_until(names, ';');
    if (!seen.insert(name).second) continue;
    text.append(name).push_back(':');
    for (const char character : request.header(name)) {
      if (character != ' ' || text.back() != ' ') text += character;
    }
    text += '\n';
  }
  return text;
}

}  // namespace

std::string_view Claim::key_id() const {
  std::string_view key = credential;
  for (int part = 0; part < scope_part_count; ++part) key = key.substr(0, key.rfind('/'));
  return key;
}

std::string_view Claim::scope() const {
  return std::string_view(credential).substr(std::min(key_id().size() + 1, credential.size()));
}

std::string_view Claim::region() const {
  std::string_view rest = scope();
  take_until(rest, '/');
  return take_until(rest, '/');
}

bool Claim::signs(std::string_view header) const {
  for (std::string_view names = signed_headers; !names.empty();) {
    if (take_until(names, ';') == header) return true;
  }
  return false;
}

std::optional<Claim> claim_in_headers(std::string_view authorization, std::string_view time) {
  if (take_until(authorization, ' ') != algorithm) return std::nullopt;
  Claim claim{.time = std::string(time)};
  while (!authorization.empty()) {
    std::string_view value = take_until(authorization, ',');
    value.remove_prefix(std::min(value.find_first_not_of(' '), value.size()));
    const std::string_view name = take_until(value, '=');
    if (name == "Credential") claim.credential = value;
    if (name == "SignedHeaders") claim.signed_headers = value;
    if (name == "Signature") claim.signature = value;
  }
  return claim;
}

std::optional<Claim> claim_in_query(std::string_view query) {
  Claim claim;
  bool is_known_scheme = false;
  while (const std::optional<FormField> field = take_form_field(query)) {
    const auto& [name, value] = *field;
    if (name == "X-Amz-Algorithm") is_known_scheme = value == algorithm;
    if (name == "X-Amz-Credential") claim.credential = value;
    if (name == "X-Amz-SignedHeaders") claim.signed_headers = value;
    if (name == "X-Amz-Signature") claim.signature = value;
    if (name == "X-Amz-Date") claim.time = value;
    if (name == "X-Amz-Expires") claim.lifetime.emplace(parse_integer<int>(value).value_or(0));
  }
  return is_known_scheme ? std::optional(std::move(claim)) : std::nullopt;
}

std::optional<WallTime> parse_signing_time(std::string_view text) {
  namespace chrono = std::chrono;
  if (text.size() != 16 || text[8] != 'T' || text[15] != 'Z') return std::nullopt;
  const auto date = parse_integer<unsigned>(text.substr(0, 8));
  const auto clock = parse_integer<unsigned>(text.substr(9, 6));
  if (!date || !clock) return std::nullopt;
  const auto day = chrono::year(static_cast<int>(*date / 10000)) /
                   chrono::month(*date / 100 % 100) / chrono::day(*date % 100);
  if (!day.ok()) return std::nullopt;
  return chrono::sys_days(day) + chrono::hours(*clock / 10000) +
         chrono::minutes(*clock / 100 % 100) + chrono::seconds(*clock % 100);
}

std::string sign(const SignedParts& request, const Claim& claim, std::string_view secret) {
  const std::string canonical =
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}", request.method, percent_encoded(request.path, "/"),
                  canonical_query(request.query), canonical_headers(request, claim.signed_headers),
                  claim.signed_headers, to_hex(view_of(sha256(request.body))));
  std::string key = fmt::format("AWS4{}", secret);
  std::string_view scope = claim.scope();
  for (int part = 0; part < scope_part_count; ++part) {
    key = view_of(hmac_sha256(key, take_until(scope, '/')));
  }
  const std::string summary = fmt::format("{}\n{}\n{}\n{}", algorithm, claim.time, claim.scope(),
                                          to_hex(view_of(sha256(canonical))));
  return to_hex(view_of(hmac_sha256(key, summary)));
}

}  // namespace koine::sqs
