#pragma once

#include "access/gate.h"
#include "admin/catalog/host_policies.h"
#include "admin/catalog/shelf.h"

namespace koine {

/// What options and files define. It is read at each start and never stored.
struct Configured {
  std::map<std::string, HostEntry, std::less<>> hosts;
  Users users;
  std::vector<Policy> policies;
  bmq::Domains domains;
  /// The broker would not start without this user. May be empty.
  std::string bmq_user;
};

/// The broker's virtual hosts, users, permissions and policies: those that are configured, and
/// those that were changed while it ran. It keeps the gate and the hosts in step with them.
class Catalog {
 public:
  static constexpr std::size_t hosts_max = 1000;
  static constexpr std::size_t users_max = 10'000;
  static constexpr std::size_t policies_per_host_max = 1000;

  /// What `confirm` needs to know of a change.
  struct Receipt {
    Barrier barrier = 0;
    std::vector<std::string> hosts;
    std::uint64_t tenure = 0;
  };

  /// Gives the gate the configured users. Requires: the others outlive this.
  Catalog(Configured configured, Storage& storage, Gate& gate, Worker& hashing);

  // A start calls these in order, with turns between while `is_deleting_hosts`.

  Result<void> load();
  [[nodiscard]] bool is_deleting_hosts() const;
  Result<void> open_hosts();

  // With a shared storage, these take their place.

  /// Takes what another broker has stored, in place of all that was stored before.
  void mirror(const Shelf::Contents& contents);
  /// This broker serves that host, which may be `catalog_host`, until `detach`.
  void attach(Host& host);
  void detach(const std::string& name);
  /// For a host that is about to be attached.
  [[nodiscard]] std::shared_ptr<const Policies> rules_of(std::string_view name) const {
    return policies_in(name);
  }
  /// If not, `change` is for another broker.
  [[nodiscard]] bool is_kept_here() const { return shelf_.is_open() || !storage_.is_shared(); }
  /// Whether its making is not yet durable.
  [[nodiscard]] bool is_arriving(const std::string& host) const { return arrivals_.contains(host); }
  [[nodiscard]] bool is_deleting(const std::string& host) const {
    return deletions_.contains(host);
  }

  /// Its share of a turn, before the hosts have theirs.
  void advance();
  [[nodiscard]] bool has_work() const;
  /// Changes when a request that waits for it may go on.
  [[nodiscard]] std::uint64_t progress() const { return progress_; }

  /// Sorted.
  [[nodiscard]] std::vector<std::string> host_names() const;
  /// With its own, if it has one.
  [[nodiscard]] std::size_t journal_count() const;
  // These give null if there is none, and what they give lasts for the turn.
  [[nodiscard]] const HostEntry* find_entry(std::string_view host) const;
  /// Null too while another broker serves it.
  [[nodiscard]] Host* find_host(std::string_view name) const;
  [[nodiscard]] const User* find_user(std::string_view name) const;
  [[nodiscard]] const Policy* find_policy(const PolicyKey& key) const;
  [[nodiscard]] const Users& users() const { return *gate_.users(); }
  [[nodiscard]] std::span<const Policy> policies_of(std::string_view host) const;
  /// The same, for longer than a turn.
  [[nodiscard]] std::shared_ptr<const HostPolicies> policies_in(std::string_view host) const;

  [[nodiscard]] const Configured& configured() const { return configured_; }
  [[nodiscard]] bool is_configured(const GrantKey& key) const;
  [[nodiscard]] bool is_stored(const PolicyKey& key) const { return policies_.contains(key); }

  /// Takes effect at once, unless it fails or must wait. Erasing a host or a user erases what
  /// belongs to it. A new host lets clients in once it is durable.
  admin::Handled<Receipt> change(CatalogChange change);
  /// Waits until the change is durable, and has had all its effects.
  admin::Handled<> confirm(const Receipt& receipt) const;

  /// For slow work, such as hashing. See `Worker::submit`.
  void run_aside(std::function<void()> job, std::function<void()> done);

 private:
  struct OpenHost {
    /// Null while it is not served here.
    Host* host = nullptr;
    std::shared_ptr<const HostPolicies> policies;
  };

  /// A host on its way out.
  struct Deletion {
    enum class Stage : std::uint8_t { Waiting, Removing, Removed, Forgetting, Failed };

    /// Null if it is not open.
    Host* host = nullptr;
    Barrier barrier = 0;
    Stage stage = Stage::Waiting;
    std::string failure;
  };

  // catalog_checks.cpp
  admin::Handled<> check_hosts(const CatalogChange& change) const;
  admin::Handled<> check_users(const CatalogChange& change) const;
  admin::Handled<> check_grants(const CatalogChange& change) const;
  admin::Handled<> check_policies(const CatalogChange& change) const;

  // catalog_hosts.cpp
  Result<void> open_host(const std::string& name);
  /// Opens one of the change's new hosts, and waits if there are more.
  admin::Handled<> prepare_hosts(const CatalogChange& change);
  admin::Handled<> await_deletion(const std::string& host) const;
  void close_host(const std::string& name);
  [[nodiscard]] bool is_due(const Deletion& deletion) const;
  void remove_journal(const std::string& name);
  [[nodiscard]] std::vector<Policy> gather_policies(const std::string& host) const;

  void add_consequences(CatalogChange& change) const;
  void adopt(const CatalogChange& change);
  void renew_users();
  void renew_policies(const std::string& host);
  void tell_gate_of(const std::string& host);

  const Configured configured_;
  Storage& storage_;
  Gate& gate_;
  Worker& hashing_;
  Shelf shelf_{storage_};

  // What is stored. An entry of a host or a user that is no longer configured lies idle.
  std::map<std::string, HostEntry, std::less<>> hosts_;
  std::map<std::string, User, std::less<>> users_;
  std::map<GrantKey, Permissions> grants_;
  std::map<PolicyKey, Policy> policies_;

  /// With any that were opened for a change that then failed.
  std::map<std::string, OpenHost, std::less<>> open_;
  /// Those that the gate is to be told of when these barriers are reached.
  std::map<std::string, Barrier> arrivals_;
  std::map<std::string, Deletion> deletions_;
  std::uint64_t progress_ = 0;
  /// Counts the times that the shelf has gone to another broker.
  std::uint64_t tenure_ = 0;
};

}  // namespace koine
