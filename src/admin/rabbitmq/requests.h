#pragma once

#include "access/arguments.h"
#include "admin/calls/call.h"
#include "admin/calls/json_object.h"
#include "admin/catalog/catalog.h"

// What the handlers ask of a request.
namespace koine::admin::rabbitmq {

[[nodiscard]] inline Catalog& catalog_of(const Call& call) { return *call.broker().catalog; }
[[nodiscard]] bool has_role(const Call& call, Role role);
Handled<> require_role(const Call& call, Role role);
[[nodiscard]] Fault forbidden(std::string reason);

/// Fails unless it exists, and the user may enter it or has `role`.
Handled<> require_host(const Call& call, const std::string& host, Role role);
/// The one that the path names or, with none, all that `require_host` allows.
Handled<std::vector<std::string>> hosts_for(const Call& call, Role role);
/// The same for hosts that are to be visited, which no role opens.
Handled<std::vector<std::string>> hosts_to_visit(Call& call);

/// What it gives lasts for the turn.
Handled<const User*> require_user(const Call& call, const std::string& name);

/// The default exchange is `amq.default` in a path.
[[nodiscard]] std::string exchange_in_path(const Call& call, std::size_t index);

/// A request's JSON object. An empty body is an empty one.
class Body {
 public:
  /// As much as one frame of AMQP, which is all that a client can declare with.
  static constexpr std::size_t usual_size_max = 128 * kibibyte;

  explicit Body(const Call& call, std::size_t size_max = usual_size_max);
  Body(const Body&) = delete;
  Body& operator=(const Body&) = delete;

  /// For filling in fields, before any is read.
  [[nodiscard]] Table& fields() { return fields_; }
  /// Leaves out all other fields, as RabbitMQ does.
  void keep_only(std::initializer_list<std::string_view> names);
  const JsonObject* operator->() const { return &root_; }
  const JsonObject& operator*() const { return root_; }

  // RabbitMQ's own tools put these two in quotes.
  [[nodiscard]] bool flag(std::string_view name) const;
  [[nodiscard]] std::optional<std::uint64_t> count(std::string_view name) const;
  /// Its index in `words`. The field must be there.
  [[nodiscard]] std::size_t choice(std::string_view name,
                                   std::initializer_list<std::string_view> words) const;

  /// Fails for the first thing that was wrong.
  Handled<> check() const;

 private:
  Table fields_;
  std::optional<Failure> failure_;
  JsonObject root_{fields_, "", failure_};
};

}  // namespace koine::admin::rabbitmq
