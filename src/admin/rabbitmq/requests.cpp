#include "admin/rabbitmq/requests.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace koine::admin::rabbitmq {

bool has_role(const Call& call, Role role) { return call.principal().user().has_role(role); }

Handled<> require_role(const Call& call, Role role) {
  if (has_role(call, role)) return {};
  return forbidden(fmt::format("This needs a user with the tag {}.", tag_of(role)));
}

Fault forbidden(std::string reason) { return {403, "forbidden", std::move(reason)}; }

Handled<> require_host(const Call& call, const std::string& host, Role role) {
  if (catalog_of(call).find_entry(host) == nullptr)
    return not_found("There is no virtual host {}.", in_quotes(host));
  if (has_role(call, role) || call.principal().user().may_enter(host)) return {};
  return forbidden(fmt::format("This user may not enter virtual host {}.", in_quotes(host)));
}

Handled<std::vector<std::string>> hosts_for(const Call& call, Role role) {
  if (call.part_count() == 0) {
    return has_role(call, role) ? catalog_of(call).host_names()
                                : call.gate().hosts_of(call.principal());
  }
  KOINE_TRY(require_host(call, call.part(0), role));
  return std::vector{call.part(0)};
}

Handled<std::vector<std::string>> hosts_to_visit(Call& call) {
  if (call.part_count() == 0) return call.hosts_here();
  KOINE_TRY(call.visit(call.part(0)));
  return std::vector{call.part(0)};
}

Handled<const User*> require_user(const Call& call, const std::string& name) {
  if (const User* user = catalog_of(call).find_user(name)) return user;
  return not_found("There is no user {}.", in_quotes(name));
}

std::string exchange_in_path(const Call& call, std::size_t index) {
  return call.part(index) == "amq.default" ? "" : call.part(index);
}

Body::Body(const Call& call, std::size_t size_max) {
  if (call.request().body.size() > size_max) {
    failure_ = Failure{fmt::format("The body may have {} bytes", size_max)};
  } else if (!call.request().body.empty()) {
    Handled<Table> parsed = call.json_body();
    if (parsed) {
      fields_ = std::move(*parsed);
    } else {
      failure_ = Failure{parsed.error().reason};
    }
  }
}

void Body::keep_only(std::initializer_list<std::string_view> names) {
  std::erase_if(fields_,
                [names](const Field& it) { return std::ranges::count(names, it.name) == 0; });
}

bool Body::flag(std::string_view name) const {
  const Value* value = root_.find(name);
  const auto* text = value != nullptr ? value->get_if<std::string>() : nullptr;
  if (text != nullptr && (*text == "true" || *text == "false")) return *text == "true";
  return root_.flag_or(name, false);
}

std::optional<std::uint64_t> Body::count(std::string_view name) const {
  const Value* value = root_.find(name);
  if (value == nullptr) return std::nullopt;
  const auto number = parse_integer<std::uint64_t>(to_text(*value).value_or(""));
  if (!number) root_.fail(name, "must be a whole number, 0 or more");
  return number;
}

std::size_t Body::choice(std::string_view name,
                         std::initializer_list<std::string_view> words) const {
  const auto* const found = std::ranges::find(words, root_.text(name));
  if (found != words.end()) return found - words.begin();
  root_.fail(name, fmt::format("must be one of {}", fmt::join(words, ", ")));
  return 0;
}

Handled<> Body::check() const {
  if (!failure_) return {};
  return bad_request("{}{}", failure_->message, failure_->message.ends_with('.') ? "" : ".");
}

}  // namespace koine::admin::rabbitmq
