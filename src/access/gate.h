#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "access/host_handle.h"
#include "access/password_checker.h"

namespace koine {

/// Limits that every door applies, each in its own protocol's words.
struct DoorLimits {
  /// The largest body.
  std::size_t message_size = 16 * mebibyte;
  /// Channels or sessions on one connection.
  std::uint16_t channels = 2047;
  /// For one run of a client's script, during which nobody else is served.
  Millis script_time{2000};
  std::size_t script_memory = 128 * mebibyte;

  /// For the messages that a client sends as one batch, once it is decompressed.
  [[nodiscard]] std::size_t batch_size() const {
    return std::max(message_size, 16 * mebibyte) + mebibyte;
  }
};

/// Who a connection has proved to be. Only the gate makes one.
class Principal {
 public:
  [[nodiscard]] const std::string& name() const { return name_; }
  /// For a client that names none.
  [[nodiscard]] const std::string& default_host() const { return user_->default_host; }
  /// As it was at the login.
  [[nodiscard]] const User& user() const { return *user_; }

 private:
  friend class Gate;
  Principal(std::string_view name, std::shared_ptr<const User> user, bool is_checked)
      : name_(name), user_(std::move(user)), is_checked_(is_checked) {}

  std::string name_;
  std::shared_ptr<const User> user_;
  /// If not, it came in while no user was defined, and its name proves nothing.
  bool is_checked_;
};

enum class LoginDenial : std::uint8_t {
  BadCredentials,
  /// Not a refusal: the door stalls, and then asks again with the same credentials.
  Pending,
};

enum class Denial : std::uint8_t { NoSuchHost, HostForbidden, TooManyConnections };

/// What a door has before it has a host: it checks credentials and opens handles. It logs each
/// failed login, so a door need not.
class Gate {
 public:
  static constexpr std::string_view default_host = "/";

  /// Computes the signature that a request would have if it had been made with `secret`.
  using Sign = std::function<std::string(std::string_view secret)>;

  explicit Gate(DoorLimits limits, Sync sync = Sync::Always) : limits_(limits), sync_(sync) {}

  /// Requires: `host` outlives the gate's handles.
  void add_host(Host& host, QueueType default_type = QueueType::Classic);
  /// Its handles are left as they are.
  void remove_host(const std::string& name) { hosts_.erase(name); }
  /// One that another broker serves, or none for the moment. Opening it diverts the link, and
  /// otherwise fails as if it did not exist.
  void add_absent_host(const std::string& name) { hosts_[name] = {}; }
  /// For a gate that may have no host. Requires: `now` outlives it.
  void set_clock(const Now& now) { now_ = &now; }
  [[nodiscard]] bool is_here(std::string_view host) const;
  /// May be called at any time. Handles that are open keep their rights, and an empty set lets
  /// everybody in. Requires: `hashing` runs no `done` once the gate is destroyed.
  void set_users(Users users, Worker& hashing);

  [[nodiscard]] const DoorLimits& limits() const { return limits_; }
  [[nodiscard]] const std::shared_ptr<const Users>& users() const { return users_; }
  [[nodiscard]] bool has_host(std::string_view name) const { return hosts_.contains(name); }
  /// Those that the user may enter, sorted.
  [[nodiscard]] std::vector<std::string> hosts_of(const Principal& principal) const;
  /// Those whose disks are full.
  [[nodiscard]] std::size_t full_host_count() const;
  /// For a door that has no handle yet. Requires: it has had a host, or a clock.
  [[nodiscard]] WallTime wall_time() const;
  /// Whether no user is defined, so that any credentials pass.
  [[nodiscard]] bool is_open_to_all() const { return users_->by_name.empty(); }

  [[nodiscard]] Result<Principal, LoginDenial> log_in(Login& login, std::string_view user,
                                                      std::string_view password);
  /// Never `Pending`.
  [[nodiscard]] Result<Principal, LoginDenial> log_in_signed(const Link& link,
                                                             std::string_view key_id,
                                                             std::string_view signature,
                                                             const Sign& sign) const;
  /// For a door whose clients have no credentials, and which the operator has given a user. Nothing
  /// if there is no such user.
  [[nodiscard]] std::optional<Principal> act_as(std::string_view user) const;
  /// Requires: `link` outlives the handle.
  [[nodiscard]] Result<std::unique_ptr<HostHandle>, Denial> open(const Principal& principal,
                                                                 std::string_view host,
                                                                 Link& link) const;

 private:
  /// Requires: the user exists, or the gate is open to all.
  [[nodiscard]] Principal principal_for(std::string_view user) const;
  /// The user as it is now, which may be long after its login. Null if there is none.
  [[nodiscard]] const User* user_of(const Principal& principal) const;

  DoorLimits limits_;
  Sync sync_;
  const Now* now_ = nullptr;
  std::map<std::string, std::pair<Host*, QueueType>, std::less<>> hosts_;
  std::shared_ptr<const Users> users_ = std::make_shared<Users>();
  PasswordChecker passwords_;
};

}  // namespace koine
