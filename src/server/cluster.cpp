#include "server/cluster.h"

#include <algorithm>

#include "access/gate.h"
#include "access/unique.h"
#include "base/log/log.h"
#include "journal/postgres/replacement.h"
#include "server/doors.h"

namespace koine {

namespace {

/// For any work but a commit.
constexpr Duration desk_patience = std::chrono::seconds(10);
/// The loop itself waits for these.
constexpr Duration immediate_patience = std::chrono::seconds(2);
/// After this long with no change, any broker takes a host that its heir has not, and an uneven
/// spread is mended.
constexpr Duration settling_time = std::chrono::milliseconds(600);

}  // namespace

Cluster::Desk::Desk(EventLoop& loop, const postgres::Address& address, const char* name)
    : session(address, desk_patience), worker(loop, name) {}

Cluster::Cluster(EventLoop& loop, const Now& now, const Config& config, Hooks hooks)
    : loop_(loop),
      now_(now),
      config_(config),
      hooks_(std::move(hooks)),
      codecs_(all_codecs()),
      address_{config.cluster.journal, unique_name("koine ")},
      membership_(loop, now, address_, config.cluster.lease),
      immediate_(address_, immediate_patience),
      following_(loop, address_, "koine-follow"),
      reads_(loop, address_, "koine-read"),
      housekeeping_(loop, address_, "koine-tidy") {}

Cluster::~Cluster() {
  // Their jobs point into the hosts.
  for (Desk* desk : {&following_, &reads_, &housekeeping_}) {
    desk->session.interrupt();
    desk->worker.stop();
  }
}

Result<void> Cluster::open() {
  const Result<std::string> secret = postgres::prepare_tables(housekeeping_.session);
  KOINE_TRY(secret);
  const Result<TlsContext> tls = make_shared_secret_context(*secret);
  KOINE_TRY(tls);
  tls_ = *tls;
  // What an import that was killed has left can as well wait for the next start.
  std::ignore = postgres::sweep_journals(housekeeping_.session);
  return postgres::create_journal(housekeeping_.session, catalog_host);
}

Result<void> Cluster::read_catalog(Catalog& catalog) {
  around_.emplace(Surroundings{loop_, now_, config_, codecs_, hooks_, catalog, address_,
                               following_.line(), reads_.line(), housekeeping_.line(), immediate_});
  const Result<std::vector<postgres::JournalRow>> journals = postgres::list_journals(immediate_);
  KOINE_TRY(journals);
  const auto row = std::ranges::find(*journals, catalog_host, &postgres::JournalRow::host);
  if (row == journals->end()) return Failure{"the journal of users and policies has been removed"};
  return (hosts_[row->host] = std::make_unique<SharedHost>(*around_, *row))->follow_now();
}

void Cluster::join(const Endpoint& address) {
  membership_.join(config_.cluster.name.empty() ? address.text() : config_.cluster.name,
                   address.text());
}

HostNames Cluster::wanted_hosts() const {
  HostNames names{std::string(catalog_host)};
  if (!around_) return names;
  for (const std::string& name : around_->catalog.host_names()) {
    if (!around_->catalog.is_arriving(name)) names.insert(name);
  }
  return names;
}

SharedHost* Cluster::find(std::string_view host) const {
  const auto found = hosts_.find(host);
  return found != hosts_.end() ? found->second.get() : nullptr;
}

bool Cluster::is_settled() const {
  return has_lease() && membership_.self().is_taking &&
         std::ranges::all_of(wanted_hosts(),
                             [this](const std::string& it) { return is_placed(it); });
}

std::optional<Whereabouts::Owner> Cluster::owner_of(std::string_view host) const {
  const SharedHost* shared = find(host);
  const postgres::BrokerRow* owner =
      shared != nullptr ? membership_.roll().owner_of(shared->row()) : nullptr;
  const std::optional<Endpoint> address =
      owner != nullptr ? parse_endpoint(owner->address) : std::nullopt;
  if (!address || owner->id == membership_.self().id) return std::nullopt;
  return Owner{fmt::format("{} {}", owner->id, shared->row().epoch), *address};
}

bool Cluster::is_served_here(std::string_view host) const {
  const SharedHost* shared = find(host);
  return shared != nullptr && shared->is_serving();
}

admin::ClusterView Cluster::view() const {
  const postgres::Roll& roll = membership_.roll();
  admin::ClusterView view{membership_.self().name, has_lease(), membership_.has_standby()};
  for (const postgres::BrokerRow& broker : roll.brokers)
    view.brokers.push_back({broker.name, broker.address, broker.is_taking});
  for (const auto& [name, shared] : hosts_) {
    if (name == catalog_host) continue;
    const postgres::BrokerRow* owner = roll.owner_of(shared->row());
    view.hosts.push_back({name, owner != nullptr ? owner->name : "", shared->row().epoch,
                          shared->is_serving(),
                          shared->row().head - std::min(shared->row().head, shared->head())});
  }
  return view;
}

void Cluster::begin_turn() {
  if (!membership_.has_lease()) {
    for (const auto& [name, shared] : hosts_) shared->abandon("its lease has run out");
  }
  membership_.advance();
}

void Cluster::advance() {
  if (std::exchange(roll_time_, membership_.roll_time()) != membership_.roll_time()) follow_roll();
  for (const auto& [name, shared] : hosts_) shared->advance();
  for (const auto& shared : gone_) shared->advance();
  gone_.remove_if([](const auto& it) { return it->is_idle(); });

  if (const SharedHost* catalog = find(catalog_host)) membership_.set_catalog_head(catalog->head());
  const auto is_standby = [](const auto& it) { return it.second->is_standby(); };
  if (is_stopping_ && gone_.empty() && std::ranges::all_of(hosts_, is_standby)) membership_.leave();
  tell_roamers();
}

void Cluster::follow_roll() {
  const HostNames wanted = wanted_hosts();
  const std::vector<postgres::JournalRow>& journals = membership_.roll().journals;
  for (auto& [name, shared] : hosts_) {
    const auto row = std::ranges::lower_bound(journals, name, {}, &postgres::JournalRow::host);
    if (wanted.contains(name) && row != journals.end() && row->id == shared->row().id) continue;
    shared->abandon("it has been deleted or replaced");
    shared->retire();
    gone_.push_back(std::move(shared));
  }
  std::erase_if(hosts_, [](const auto& it) { return !it.second; });
  for (const postgres::JournalRow& row : journals) {
    // Its successor could be served before it has let go of what the doors keep by name.
    const bool is_going =
        std::ranges::any_of(gone_, [&row](const auto& it) { return it->row().host == row.host; });
    if (!wanted.contains(row.host) || is_going || is_stopping_ || !around_) continue;
    std::unique_ptr<SharedHost>& shared = hosts_[row.host];
    if (!shared) shared = std::make_unique<SharedHost>(*around_, row);
    shared->observe(row, roll_time_);
  }
  ++progress_;
  if (!has_lease()) return;
  // One whose journal is missing must not count: it may need an owner of the catalog to create it.
  if (std::ranges::all_of(hosts_, [](const auto& it) { return it.second->has_followed(); }))
    membership_.set_taking(true);
  create_missing(wanted);
  place_hosts(wanted);
}

void Cluster::create_missing(const HostNames& wanted) {
  if (is_creating_ || !around_) return;
  std::vector<std::string> missing;
  for (const std::string& name : wanted) {
    // Another broker's catalog may still list a host that has been deleted.
    const bool may_create =
        around_->catalog.configured().hosts.contains(name) || is_served_here(catalog_host);
    if (may_create && !hosts_.contains(name) && !around_->catalog.is_deleting(name))
      missing.push_back(name);
  }
  if (missing.empty()) return;
  is_creating_ = true;
  housekeeping_.worker.submit(
      [this, missing] {
        for (const std::string& name : missing) {
          const Result<void> created = postgres::create_journal(housekeeping_.session, name);
          if (!created)
            log::warning("cannot create {}: {}", describe_host(name), created.error().message);
        }
      },
      [this] { is_creating_ = false; });
}

void Cluster::place_hosts(const HostNames& wanted) {
  const postgres::Roll& roll = membership_.roll();
  const std::string& self = membership_.self().id;
  const std::map<std::string, std::string> heirs = heirs_of(roll, wanted);
  tell_roamers();
  const bool has_settled = roll_time_ >= arranged_at_ + settling_time;
  bool is_moving = false;
  for (const auto& [name, shared] : hosts_) {
    const auto heir = heirs.find(name);
    // The roll names this broker after a commit with an unknown outcome.
    const bool is_own =
        shared->row().owner == self && shared->is_idle() && roll_time_ > shared->closed_at();
    if (is_own && shared->is_faulty()) {
      membership_.release(shared->row());
    } else if (is_own || (heir != heirs.end() && (heir->second == self || has_settled))) {
      shared->take_over(self);
    }
    is_moving |= !shared->is_standby() && !shared->is_serving();
  }
  if (has_settled && !is_moving) offer_spare_host(wanted);
}

// One that comes back was not taken, perhaps because the others' configuration lacks it.
void Cluster::offer_spare_host(const HostNames& wanted) {
  std::vector<std::string> takers;
  for (const postgres::BrokerRow& broker : membership_.roll().brokers) {
    if (broker.is_taking) takers.push_back(broker.id);
  }
  if (std::exchange(offered_to_, takers) != takers) offered_.clear();
  const std::optional<std::string> spare =
      host_to_give_up(membership_.roll(), wanted, membership_.self().id);
  SharedHost* shared = spare ? find(*spare) : nullptr;
  if (shared != nullptr && shared->is_serving() && offered_.insert(*spare).second)
    shared->hand_over();
}

void Cluster::tell_roamers() {
  const auto is_served = [](const auto& host) { return host.second->is_serving(); };
  const Glance glance{progress_, std::ranges::count_if(hosts_, is_served), has_lease()};
  if (std::exchange(told_, glance) == glance) return;
  std::string arrangement = has_lease() ? "" : "none";
  for (const postgres::BrokerRow& broker : membership_.roll().brokers)
    arrangement += fmt::format(" {} {}", broker.id, broker.is_taking);
  for (const auto& [name, shared] : hosts_) {
    arrangement += fmt::format(" {} {} {} {}", shared->row().id, shared->row().epoch,
                               shared->row().owner, shared->is_serving());
  }
  if (std::exchange(arrangement_, arrangement) == arrangement) return;
  arranged_at_ = now_.instant;
  for (Roamer& roamer : roamers) roamer.on_hosts_moved();
}

Instant Cluster::deadline() const {
  Instant first = membership_.deadline();
  for (const auto& [name, shared] : hosts_) first = std::min(first, shared->deadline());
  for (const auto& shared : gone_) first = std::min(first, shared->deadline());
  return first;
}

std::uint64_t Cluster::progress() const {
  std::uint64_t sum = progress_;
  for (const auto& [name, shared] : hosts_) sum += shared->progress();
  return sum;
}

void Cluster::stop() {
  is_stopping_ = true;
  membership_.set_taking(false);
  for (const auto& [name, shared] : hosts_) {
    shared->hand_over();
    shared->retire();
  }
}

bool Cluster::has_spread(Position catalog_head) const {
  const std::string& self = membership_.self().id;
  return std::ranges::all_of(membership_.roll().brokers, [&](const postgres::BrokerRow& it) {
    return it.id == self || !it.is_taking || it.catalog_head >= catalog_head;
  });
}

Result<std::vector<std::string>> Cluster::host_names() const { return std::vector<std::string>(); }

Result<Host*> Cluster::open_host(const std::string& /*name*/,
                                 std::shared_ptr<const Policies> /*policies*/) {
  return static_cast<Host*>(nullptr);
}

void Cluster::delete_host(const std::string& name, std::function<void(Result<void>)> done) {
  const auto outcome = std::make_shared<Result<void>>();
  const SharedHost* catalog = find(catalog_host);
  KOINE_CHECK(catalog != nullptr);
  housekeeping_.worker.submit(
      [this, name, outcome, warrant = std::pair(catalog->row().id, catalog->epoch())] {
        *outcome = postgres::delete_journal(housekeeping_.session, name, warrant);
      },
      [outcome, done = std::move(done)] { done(*outcome); });
}

}  // namespace koine
