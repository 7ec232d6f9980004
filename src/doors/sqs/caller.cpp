#include "doors/sqs/caller.h"

#include <fmt/core.h>

#include <algorithm>

#include "access/browser_guard.h"
#include "base/text.h"
#include "doors/sqs/call.h"
#include "wire/sqs/address.h"
#include "wire/sqs/characters.h"

namespace koine::sqs {
namespace {

constexpr Millis clock_skew_max = std::chrono::minutes(15);
constexpr Millis url_lifetime_max = std::chrono::days(7);
constexpr std::size_t region_size_max = 64;
/// It is stored with each message, and while no user is defined a client may claim any.
constexpr std::size_t key_id_size_max = 128;

std::optional<Claim> claim_of(const http::Incoming& request) {
  const auto authorization = request.find("authorization");
  if (!authorization) return claim_in_query(request.query());
  return claim_in_headers(*authorization, request.find("x-amz-date").value_or(""));
}

OrFault<void> check_form(const http::Incoming& request, const std::optional<Claim>& claim) {
  if (!claim) {
    return Fault{FaultKind::MissingAuthenticationToken,
                 "The request must be signed, with AWS Signature Version 4."};
  }
  // Or each way to spell one name would add that header's value to what is hashed.
  if (std::ranges::any_of(claim->signed_headers, [](char it) { return it >= 'A' && it <= 'Z'; })) {
    return Fault{FaultKind::IncompleteSignature, "SignedHeaders must be in lower case."};
  }
  // A header that names the action must not be open to change.
  if (!claim->signs("host") || (request.find("x-amz-target") && !claim->signs("x-amz-target")) ||
      !parse_signing_time(claim->time) || !claim->scope().ends_with("/sqs/aws4_request") ||
      !claim->scope().starts_with(claim->time.substr(0, 8))) {
    return Fault{FaultKind::IncompleteSignature,
                 "The signature must have an X-Amz-Date, be scoped to that day and to sqs, and "
                 "cover the Host and X-Amz-Target headers."};
  }
  return {};
}

OrFault<void> check_time(const Claim& claim, WallTime now) {
  const WallTime signed_at = parse_signing_time(claim.time).value_or(WallTime());
  const Millis lifetime =
      claim.lifetime ? std::min<Millis>(*claim.lifetime, url_lifetime_max) : clock_skew_max;
  if (signed_at <= now + clock_skew_max && now <= signed_at + lifetime) return {};
  return Fault{FaultKind::SignatureDoesNotMatch,
               fmt::format("Signature expired: {} is too far from the broker's time.", claim.time)};
}

SignedParts signed_parts_of(const http::Incoming& request) {
  const auto header = [&request](std::string_view name) {
    std::string values;
    for (const http::Header& it : request.headers) {
      if (http::equals_in_any_case(it.name, name)) values.append(it.value).push_back(',');
    }
    if (!values.empty()) values.pop_back();
    return values;
  };
  return {request.method, request.path(), request.query(), header, request.body};
}

}  // namespace

OrFault<void> Caller::identify(const http::Incoming& request) {
  const std::optional<Claim> claim = claim_of(request);
  const bool has_region = claim && is_identifier(claim->region(), region_size_max);
  region_ = has_region ? claim->region() : default_region;
  if (gate_.is_open_to_all()) {
    // A mere link or image can name an action, in the Query protocol.
    if (request.method != "POST" && is_from_browser(request)) {
      return Fault{FaultKind::AccessDenied,
                   "While no user is defined, a browser cannot use this door with GET."};
    }
    const std::string_view user = claim ? shortened(claim->key_id(), key_id_size_max) : "";
    if (handle_ && handle_->user() == user) return {};
    return open_handle(gate_.act_as(user).value());
  }
  KOINE_TRY(check_form(request, claim));
  const auto principal = gate_.log_in_signed(
      link_, claim->key_id(), claim->signature,
      [&](std::string_view secret) { return sign(signed_parts_of(request), *claim, secret); });
  if (!principal) {
    return Fault{FaultKind::SignatureDoesNotMatch,
                 "The access key is unknown, or the signature was not made with its secret."};
  }
  if (!handle_ || handle_->user() != principal->name()) KOINE_TRY(open_handle(*principal));
  return check_time(*claim, handle_->wall_time());
}

OrFault<void> Caller::open_handle(const Principal& principal) {
  // A link can hold its output for only one host at a time.
  if (handle_ && link_.unsent_size() > 0) return to_fault(Error::Busy, *handle_);
  handle_.reset();
  auto opened = gate_.open(principal, principal.default_host(), link_);
  if (!opened) {
    return Fault{FaultKind::AccessDenied,
                 fmt::format("The user '{}' cannot use the virtual host '{}'.", principal.name(),
                             principal.default_host())};
  }
  handle_ = std::move(*opened);
  return {};
}

}  // namespace koine::sqs
