#pragma once

#include "admin/catalog/storage.h"
#include "core/host.h"
#include "server/config.h"

namespace koine {

/// The hosts that a broker has open, wherever their journals are.
class HostSet : public Storage {
 public:
  struct Hooks {
    /// Runs before a host is opened, with how many there will then be. A failure prevents it.
    std::function<Result<void>(std::size_t host_count)> make_room;
    /// Runs just before a host is destroyed.
    std::function<void(Host&)> forget;
    /// Ends the host's connections at once, with nothing more sent.
    std::function<void(Host&)> abandon;
  };

  /// Comes first. Fails if the journals cannot be used.
  virtual Result<void> open() = 0;
  /// For people: where the journals are.
  [[nodiscard]] virtual std::string place() const = 0;

  /// Comes in each turn before any client is served.
  virtual void begin_turn() {}
  // These do for all the hosts what `Host` does for one.
  virtual void advance() = 0;
  [[nodiscard]] virtual Instant deadline() const = 0;
  [[nodiscard]] virtual std::uint64_t progress() const = 0;
  [[nodiscard]] virtual std::optional<Failure> failure() const = 0;
  virtual void stop() = 0;
  [[nodiscard]] virtual bool have_stopped() const = 0;
};

[[nodiscard]] HostOptions options_for(const std::string& host, const Config& config,
                                      std::shared_ptr<const Policies> policies);
/// Such as "virtual host '/'".
[[nodiscard]] std::string describe_host(const std::string& host);

}  // namespace koine
