#pragma once

#include <optional>
#include <string>

#include "base/endpoint.h"
#include "base/list.h"
#include "server/event_loop.h"
#include "server/tls_context.h"

namespace koine {

struct Roaming;

/// A connection that is to hear when hosts move.
class Roamer : public ListHook<Roaming> {
 public:
  virtual ~Roamer() = default;
  /// It must not call back.
  virtual void on_hosts_moved() = 0;
};

/// Where the hosts of a cluster are, as far as one of its brokers knows.
class Whereabouts {
 public:
  struct Owner {
    /// Differs for each owner that a host has.
    std::string id;
    Endpoint address;
  };

  virtual ~Whereabouts() = default;

  /// Without one it knows nothing, and its clients had better try another broker.
  [[nodiscard]] virtual bool has_lease() const = 0;
  /// Nothing unless it is another broker, and that lives.
  [[nodiscard]] virtual std::optional<Owner> owner_of(std::string_view host) const = 0;
  [[nodiscard]] virtual bool is_served_here(std::string_view host) const = 0;
  /// For the connections between brokers.
  [[nodiscard]] virtual const TlsContext& tls() const = 0;
  [[nodiscard]] virtual EventLoop& loop() const = 0;

  List<Roamer, Roaming> roamers;
};

}  // namespace koine
