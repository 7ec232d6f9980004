#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "access/gate.h"
#include "access/operator_handle.h"
#include "admin/calls/broker.h"
#include "admin/calls/outcome.h"
#include "base/percent.h"
#include "wire/http/message.h"

namespace koine::admin {

/// The door that operators see behind a request's own handles.
inline constexpr std::string_view api_door = "api";

/// A request's way into one virtual host.
struct Visit {
  /// `on_change` is as for a `Link`.
  Visit(const Link& real, std::function<void()> on_change)
      : link(real.peer(), std::move(on_change)) {}

  [[nodiscard]] OperatorHandle operate() const { return OperatorHandle(*handle); }

  /// Nothing is written to it. It only takes the handle's holds, so that one answer can wait for
  /// several hosts.
  Link link;
  std::unique_ptr<HostHandle> handle;
};

/// One request, from when its user is known until it is answered. Its answer leaves once all that
/// its handles have done is durable.
class Call {
 public:
  /// `principal` is unset for a public route. Requires: all else outlives this.
  Call(Gate& gate, Link& link, const Broker& broker, const http::Incoming& request,
       std::optional<Principal> principal, std::vector<std::string> path_parts);

  [[nodiscard]] Gate& gate() const { return gate_; }
  [[nodiscard]] const Broker& broker() const { return broker_; }
  [[nodiscard]] const http::Incoming& request() const { return request_; }
  [[nodiscard]] const Principal& principal() const;
  /// What stood for one `{}` of the route, decoded.
  [[nodiscard]] const std::string& part(std::size_t index) const { return parts_.at(index); }
  [[nodiscard]] std::size_t part_count() const { return parts_.size(); }

  // The query's parameters.
  [[nodiscard]] std::span<const FormField> parameters() const { return parameters_; }
  [[nodiscard]] std::optional<std::string> text(std::string_view name) const;
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const;
  Handled<std::uint64_t> number(std::string_view name, std::uint64_t fallback, std::uint64_t min,
                                std::uint64_t max) const;
  /// One with no value is true.
  Handled<bool> flag(std::string_view name) const;
  /// Its index in `words`, of which the first is the default.
  Handled<std::size_t> choice(std::string_view name, std::span<const std::string_view> words) const;

  /// The body, which must be a JSON object.
  Handled<Table> json_body() const;

  /// Those that the user may enter and this broker serves, sorted.
  [[nodiscard]] std::vector<std::string> hosts_here() const;
  /// The whole request is made again at the broker that serves `host`, which answers it.
  [[nodiscard]] Fault divert(std::string_view host) const;
  /// Diverts the request if another broker serves the host.
  Handled<Visit*> visit(std::string_view host);
  /// The host of the parameter `vhost`, or else the user's own.
  Handled<Visit*> visit();

  /// What a handler keeps from one of its runs to the next. It starts as `T{}`.
  template <typename T>
  T& state() {
    if (!state_) state_ = std::make_shared<T>();
    return *static_cast<T*>(state_.get());
  }
  /// Whether this run has had its share of the turn, and should return `pause()`.
  [[nodiscard]] bool is_slice_over() const;
  /// The handler is run again after other clients have had a turn.
  [[nodiscard]] Fault pause() const;
  /// Since the handler was first run.
  [[nodiscard]] Duration age() const;

  // For the door.
  void begin_slice();
  [[nodiscard]] bool is_held() const;
  /// Whether one of its hosts is going.
  [[nodiscard]] bool take_eviction();

 private:
  Gate& gate_;
  Link& link_;
  const Broker& broker_;
  const http::Incoming& request_;
  const std::optional<Principal> principal_;
  const std::vector<std::string> parts_;
  std::vector<FormField> parameters_;
  std::map<std::string, Visit, std::less<>> visits_;
  /// After the visits, since it may hold their subscriptions.
  std::shared_ptr<void> state_;
  const Instant began_at_;
  Instant slice_began_at_;
};

struct Route {
  std::string_view method;
  /// Each `{}` stands for one part between slashes.
  std::string_view pattern;
  Outcome (*handle)(Call&) = nullptr;
  /// If set, the names of the parameters that it takes, with spaces between. Any other is refused.
  std::optional<std::string_view> parameters;
  /// It needs no login, and shows nothing that depends on one.
  bool is_public = false;
};

/// `subject` is the queue's or the exchange's name.
[[nodiscard]] Fault to_fault(Error error, const HostHandle& handle, std::string_view subject);

template <typename T>
Handled<T> handled(Answer<T> answer, const Visit& visit, std::string_view subject) {
  if (!answer) return to_fault(answer.error(), *visit.handle, subject);
  if constexpr (std::is_void_v<T>) {
    return {};
  } else {
    return std::move(*answer);
  }
}

}  // namespace koine::admin
