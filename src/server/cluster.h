#pragma once

#include <list>

#include "admin/calls/broker.h"
#include "server/membership.h"
#include "server/placement.h"
#include "server/shared_host.h"
#include "server/whereabouts.h"

namespace koine {

/// The hosts of a broker whose journals are in PostgreSQL, which other brokers share. It follows
/// every host, and owns those that fall to it.
class Cluster final : public HostSet, public Whereabouts {
 public:
  Cluster(EventLoop& loop, const Now& now, const Config& config, Hooks hooks);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;
  ~Cluster() override;

  // A start calls these in order, with `open` first.
  /// Gives the catalog what is stored. Blocks. Requires: `catalog` outlives this one's turns.
  Result<void> read_catalog(Catalog& catalog);
  /// `address` is where the other brokers reach this one.
  void join(const Endpoint& address);
  /// Whether this broker follows every host, and each has an owner.
  [[nodiscard]] bool is_settled() const;

  [[nodiscard]] admin::ClusterView view() const;

  Result<void> open() override;
  [[nodiscard]] std::string place() const override { return "PostgreSQL"; }
  void begin_turn() override;
  void advance() override;
  [[nodiscard]] Instant deadline() const override;
  [[nodiscard]] std::uint64_t progress() const override;
  /// A host that fails is followed and claimed again, so nothing ends the broker.
  [[nodiscard]] std::optional<Failure> failure() const override { return std::nullopt; }
  void stop() override;
  [[nodiscard]] bool have_stopped() const override { return membership_.has_left(); }

  [[nodiscard]] bool is_shared() const override { return true; }
  [[nodiscard]] bool has_spread(Position catalog_head) const override;
  [[nodiscard]] bool is_placed(std::string_view host) const override {
    return is_served_here(host) || owner_of(host);
  }
  Result<std::vector<std::string>> host_names() const override;
  Result<Host*> open_host(const std::string& name,
                          std::shared_ptr<const Policies> policies) override;
  void delete_host(const std::string& name, std::function<void(Result<void>)> done) override;

  [[nodiscard]] bool has_lease() const override { return membership_.has_lease() && !is_stopping_; }
  [[nodiscard]] std::optional<Owner> owner_of(std::string_view host) const override;
  [[nodiscard]] bool is_served_here(std::string_view host) const override;
  [[nodiscard]] const TlsContext& tls() const override { return tls_; }
  [[nodiscard]] EventLoop& loop() const override { return loop_; }

 private:
  /// A thread, and the connection that it uses.
  struct Desk {
    Desk(EventLoop& loop, const postgres::Address& address, const char* name);
    [[nodiscard]] postgres::Line line() { return {worker, session}; }

    postgres::Session session;
    ThreadWorker worker;
  };

  [[nodiscard]] HostNames wanted_hosts() const;
  /// Null if there is none.
  [[nodiscard]] SharedHost* find(std::string_view host) const;
  void follow_roll();
  void create_missing(const HostNames& wanted);
  void place_hosts(const HostNames& wanted);
  void offer_spare_host(const HostNames& wanted);
  void tell_roamers();

  EventLoop& loop_;
  const Now& now_;
  const Config& config_;
  const Hooks hooks_;
  const Codecs codecs_;
  const postgres::Address address_;
  TlsContext tls_;
  Membership membership_;
  postgres::Session immediate_;
  Desk following_;
  Desk reads_;
  Desk housekeeping_;
  std::optional<Surroundings> around_;

  std::map<std::string, std::unique_ptr<SharedHost>, std::less<>> hosts_;
  /// Those that have been deleted. They go when they are idle.
  std::list<std::unique_ptr<SharedHost>> gone_;
  /// That of the roll that was followed last.
  Instant roll_time_;
  /// Who lives, and who owns and serves what, and since when that has been so.
  std::string arrangement_;
  Instant arranged_at_;
  /// The progress, how many hosts are served, and whether there is a lease. While it stays the
  /// same, so does the arrangement.
  using Glance = std::tuple<std::uint64_t, std::ptrdiff_t, bool>;
  Glance told_;
  /// The hosts that it has handed over while these brokers have been the takers.
  HostNames offered_;
  std::vector<std::string> offered_to_;
  bool is_creating_ = false;
  bool is_stopping_ = false;
  std::uint64_t progress_ = 0;
};

}  // namespace koine
