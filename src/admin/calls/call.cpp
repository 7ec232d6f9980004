#include "admin/calls/call.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/ambient.h"
#include "base/text.h"
#include "envelope/json_document.h"

namespace koine::admin {

namespace {

/// Other clients wait this long in each turn.
constexpr Duration slice_time = std::chrono::microseconds(500);

}  // namespace

Call::Call(Gate& gate, Link& link, const Broker& broker, const http::Incoming& request,
           std::optional<Principal> principal, std::vector<std::string> path_parts)
    : gate_(gate),
      link_(link),
      broker_(broker),
      request_(request),
      principal_(std::move(principal)),
      parts_(std::move(path_parts)),
      began_at_(instant_now()) {
  std::string_view query = request.query();
  while (std::optional<FormField> field = take_form_field(query)) {
    if (!field->name.empty()) parameters_.push_back(std::move(*field));
  }
}

const Principal& Call::principal() const {
  KOINE_CHECK(principal_.has_value());
  return *principal_;
}

std::optional<std::string> Call::text(std::string_view name) const {
  const auto found = std::ranges::find(parameters_, name, &FormField::name);
  if (found == parameters_.end()) return std::nullopt;
  return found->value;
}

std::vector<std::string> Call::texts(std::string_view name) const {
  std::vector<std::string> values;
  for (const FormField& field : parameters_) {
    if (field.name == name) values.push_back(field.value);
  }
  return values;
}

Handled<std::uint64_t> Call::number(std::string_view name, std::uint64_t fallback,
                                    std::uint64_t min, std::uint64_t max) const {
  const std::optional<std::string> given = text(name);
  if (!given) return fallback;
  const auto value = parse_integer<std::uint64_t>(*given);
  if (value && *value >= min && *value <= max) return *value;
  return bad_request("{} must be a whole number from {} to {}.", name, min, max);
}

Handled<bool> Call::flag(std::string_view name) const {
  const std::string given = text(name).value_or("false");
  if (given.empty() || given == "1" || http::equals_in_any_case(given, "true")) return true;
  if (given == "0" || http::equals_in_any_case(given, "false")) return false;
  return bad_request("{} must be true or false.", name);
}

Handled<std::size_t> Call::choice(std::string_view name,
                                  std::span<const std::string_view> words) const {
  const auto found = std::ranges::find(words, text(name).value_or(std::string(words.front())));
  if (found != words.end()) return static_cast<std::size_t>(found - words.begin());
  return bad_request("{} must be one of {}.", name, fmt::join(words, ", "));
}

Handled<Table> Call::json_body() const {
  // It is parsed in one turn.
  constexpr std::size_t values_max = 4096;
  Result<Value> json = envelope::parse_json_document(request_.body, "the body", values_max);
  if (!json) return bad_request("{}", json.error().message);
  auto* fields = std::get_if<Table>(&json->data);
  if (fields == nullptr) return bad_request("The body must be a JSON object.");
  return std::move(*fields);
}

std::vector<std::string> Call::hosts_here() const {
  std::vector<std::string> hosts = gate_.hosts_of(principal());
  std::erase_if(hosts, [this](const std::string& it) { return !gate_.is_here(it); });
  return hosts;
}

Fault Call::divert(std::string_view host) const {
  if (!visits_.empty())
    return conflict("Virtual host {} is served by another broker.", in_quotes(host));
  link_.divert(host);
  return {};
}

Handled<Visit*> Call::visit(std::string_view host) {
  if (!visits_.contains(host) && gate_.has_host(host) && !gate_.is_here(host)) return divert(host);
  const auto [found, is_new] =
      visits_.try_emplace(std::string(host), link_, [this] { link_.wake(); });
  Visit& visit = found->second;
  if (!is_new) return &visit;
  visit.link.set_door(api_door);
  auto opened = gate_.open(principal(), host, visit.link);
  if (opened) {
    visit.handle = std::move(*opened);
    return &visit;
  }
  visits_.erase(found);
  if (opened.error() == Denial::NoSuchHost)
    return not_found("There is no virtual host {}.", in_quotes(host));
  return Fault{403, "forbidden",
               fmt::format("This user may not enter virtual host {}.", in_quotes(host))};
}

Handled<Visit*> Call::visit() {
  if (const std::optional<std::string> named = text("vhost")) return visit(*named);
  const std::vector<std::string> hosts = gate_.hosts_of(principal());
  const std::string& own = principal().default_host();
  return visit(hosts.empty() || std::ranges::count(hosts, own) > 0 ? own : hosts.front());
}

bool Call::is_slice_over() const { return instant_now() - slice_began_at_ >= slice_time; }

Fault Call::pause() const {
  link_.wake();
  return {};
}

Duration Call::age() const { return instant_now() - began_at_; }

void Call::begin_slice() { slice_began_at_ = instant_now(); }

bool Call::is_held() const {
  return std::ranges::any_of(visits_, [](const auto& it) { return it.second.link.is_held(); });
}

bool Call::take_eviction() {
  return std::ranges::any_of(visits_, [](auto& it) { return it.second.link.take_eviction(); });
}

Fault to_fault(Error error, const HostHandle& handle, std::string_view subject) {
  const std::string name = in_quotes(subject);
  switch (error) {
    case Error::QueueNotFound:
      return not_found("There is no queue {} in virtual host {}.", name,
                       in_quotes(handle.host_name()));
    case Error::ExchangeNotFound:
      return not_found("There is no exchange {} in virtual host {}.", name,
                       in_quotes(handle.host_name()));
    case Error::GroupNotFound: return not_found("The queue {} has no such group.", name);
    case Error::QueueLocked:
      return conflict("The queue {} is exclusive to another connection.", name);
    case Error::QueueInUse:
    case Error::ExchangeInUse: return conflict("{} is in use.", name);
    case Error::QueueNotEmpty: return conflict("The queue {} is not empty.", name);
    case Error::ConsumerConflict: return conflict("The consumers of {} do not allow that.", name);
    case Error::FilterBreaksOrder:
      return conflict("The queue {} keeps the order of its keys, so it takes no filter.", name);
    case Error::NameTaken: return conflict("The name {} is taken.", name);
    case Error::LimitReached:
      return conflict("That would pass a limit of {} or of its host.", name);
    case Error::InvalidMessage: return conflict("The schema of {} refuses the message.", name);
    case Error::StaleLease: return conflict("The message of {} has gone to another client.", name);
    case Error::ExchangeInternal: return bad_request("The exchange {} is internal.", name);
    case Error::InvalidName:
      return bad_request("A name or a key is empty, reserved, or longer than {} bytes.",
                         name_size_max);
    case Error::InvalidBinding:
      return bad_request("That binding makes no sense to the exchange {}.", name);
    case Error::AccessDenied: return {403, "forbidden", printable(handle.last_denial())};
    case Error::Busy: return {};
    case Error::DiskFull: return {507, "disk_full", "The disk is full."};
  }
  KOINE_UNREACHABLE();
}

}  // namespace koine::admin
