#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "access/host_handle.h"

namespace koine {

/// Limits that every door applies, each in its own protocol's words.
struct DoorLimits {
  /// The largest body.
  std::size_t message_size = 16 * mebibyte;
  /// Channels or sessions on one connection.
  std::uint16_t channels = 2047;
};

/// Who a connection has proved to be. Only the gate makes one.
class Principal {
 public:
  [[nodiscard]] const std::string& name() const { return name_; }

 private:
  friend class Gate;
  explicit Principal(std::string_view name) : name_(name) {}

  std::string name_;
};

enum class Denial : std::uint8_t { BadCredentials, NoSuchHost };

/// What a door has before it has a host: it checks credentials and opens handles.
class Gate {
 public:
  static constexpr std::string_view default_host = "/";

  explicit Gate(DoorLimits limits, Sync sync = Sync::Always) : limits_(limits), sync_(sync) {}

  /// Requires: `host` outlives the gate's handles.
  void add_host(Host& host);
  void add_user(std::string_view name, std::string_view password);

  [[nodiscard]] const DoorLimits& limits() const { return limits_; }
  [[nodiscard]] bool has_host(std::string_view name) const { return hosts_.contains(name); }
  /// Whether no user is defined, so that any credentials pass.
  [[nodiscard]] bool is_open_to_all() const { return password_digests_.empty(); }

  [[nodiscard]] Result<Principal, Denial> log_in(std::string_view user,
                                                 std::string_view password) const;
  /// Requires: `link` outlives the handle.
  [[nodiscard]] Result<std::unique_ptr<HostHandle>, Denial> open(const Principal& principal,
                                                                 std::string_view host,
                                                                 Link& link) const;

 private:
  DoorLimits limits_;
  Sync sync_;
  std::map<std::string, Host*, std::less<>> hosts_;
  std::map<std::string, std::string, std::less<>> password_digests_;
};

/// `prefix` and then 22 random characters, for a queue or consumer that the client did not name.
[[nodiscard]] std::string unique_name(std::string_view prefix);

}  // namespace koine
