#pragma once

#include <map>
#include <memory>
#include <string>

#include "access/link.h"
#include "access/users.h"
#include "base/list.h"
#include "base/worker.h"

namespace koine {

struct AwaitingHash;

/// One connection's place in the line for a password check. Destroying it gives the place up.
class Login : public ListHook<AwaitingHash> {
 public:
  /// Requires: `link` outlives this.
  explicit Login(Link& link) : link_(link) {}

  [[nodiscard]] const std::string& peer() const { return link_.peer(); }

 private:
  friend class PasswordChecker;

  Link& link_;
  std::string user_;
  std::string password_;
  bool was_hashed_ = false;
};

/// Checks passwords without holding up the loop. Slow hashes are checked on a worker, one at a
/// time, and the password that passed is remembered in a quick form: one for each user at most.
/// If any user has a slow hash then every refusal costs one, so its time shows nobody who exists.
class PasswordChecker {
 public:
  /// Later logins stay out of the line until they ask again.
  static constexpr std::size_t waiting_max = 128;

  enum class Finding : std::uint8_t { Correct, Wrong, Pending };

  /// Forgets the passwords that have changed. Requires: `worker` runs no `done` once this is
  /// destroyed.
  void set_users(std::shared_ptr<const Users> users, Worker& worker);

  /// After `Pending`, ask again with the same credentials; the link is woken when that is worth it.
  /// Requires: users have been set.
  [[nodiscard]] Finding check(Login& login, std::string_view user, std::string_view password);

 private:
  /// Null if there is no such user, or the user has no password.
  [[nodiscard]] const StoredPassword* stored_for(std::string_view user) const;
  [[nodiscard]] bool passes_at_once(std::string_view user, std::string_view password) const;
  void serve_line();
  void start_hashing(Login& login);
  static void release(Login& login);

  std::shared_ptr<const Users> users_;
  Worker* worker_ = nullptr;
  /// What is checked, for the time it takes, when there is nothing of that speed to check.
  const StoredPassword* slow_decoy_ = nullptr;
  StoredPassword quick_decoy_ = StoredPassword::in_memory("");
  std::map<std::string, StoredPassword, std::less<>> remembered_;
  List<Login, AwaitingHash> waiting_;
  /// The login that the worker is busy with, unless it has gone.
  List<Login, AwaitingHash> hashing_;
  bool is_worker_busy_ = false;
};

}  // namespace koine
