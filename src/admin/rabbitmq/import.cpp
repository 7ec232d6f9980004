#include <fmt/format.h>

#include "admin/catalog/definitions_loader.h"
#include "admin/catalog/documents.h"
#include "admin/rabbitmq/handlers.h"
#include "admin/rabbitmq/sweeps.h"
#include "admin/rabbitmq/upload.h"
#include "base/log/log.h"
#include "base/text.h"
#include "core/host.h"
#include "envelope/json_document.h"

namespace koine::admin::rabbitmq {
namespace {

Result<Definitions> parse_definitions(const std::string& text, Definitions known) {
  const Result<Value> json = envelope::parse_json_document(text, "the definitions");
  KOINE_TRY(json);
  const auto* fields = json->get_if<Table>();
  if (fields == nullptr) return Failure{"the definitions must be one JSON object"};
  return read_definitions(*fields, std::move(known));
}

/// Reads all of a file before it changes anything. Then it changes the catalog in one step, and
/// gives each host what that lacks. What is configured stays as it is.
class Import {
 public:
  Outcome go_on(const Call& call) {
    Catalog& catalog = catalog_of(call);
    if (!receipt_) {
      KOINE_TRY(read(call));
      KOINE_TRY(hash_passwords(catalog));
      std::vector<std::string> left_out;
      CatalogChange change = change_for(catalog, left_out);
      // The broker that keeps the catalog passes the request on to the host's, with nothing left to
      // change.
      changes_catalog_ = catalog.is_kept_here() || !change.is_empty();
      if (changes_catalog_ && !catalog.is_kept_here()) return call.divert(catalog_host);
      const Handled<Catalog::Receipt> made =
          changes_catalog_ ? catalog.change(std::move(change)) : Catalog::Receipt();
      KOINE_TRY(made);
      receipt_ = *made;
      log::info("user '{}' imports definitions", call.principal().name());
      std::ranges::move(left_out, std::back_inserter(definitions_->omissions));
    }
    KOINE_TRY(log_omissions(call));
    if (changes_catalog_) KOINE_TRY(catalog.confirm(*receipt_));
    KOINE_TRY(tour_.go_on(
        call, [&] { return Handled<std::vector<std::string>>(catalog.host_names()); },
        [&](const std::string& name, Cursor&) { return load_host(call, name); }));
    if (!elsewhere_.empty() && call.part_count() > 0) return call.divert(call.part(0));
    if (!elsewhere_.empty()) {
      return conflict(
          "All is imported but the queues, exchanges and bindings of {}, which other brokers "
          "serve. Import each of those hosts by itself.",
          fmt::join(elsewhere_, ", "));
    }
    return Reply{.headers = {{"X-Koine-Omissions", std::to_string(omission_count_)}}};
  }

 private:
  Handled<> read(const Call& call) {
    if (!reading_.has_begun()) {
      Catalog& catalog = catalog_of(call);
      Definitions known;
      if (call.part_count() > 0) {
        KOINE_TRY(require_host(call, call.part(0), Role::Administrator));
        known.only_host = call.part(0);
      }
      for (const std::string& name : catalog.host_names())
        known.hosts[name].entry = *catalog.find_entry(name);
      const Handled<ByteView> file = uploaded_file(call.request());
      KOINE_TRY(file);
      reading_.begin(catalog, [text = std::string(*file), known = std::move(known)] {
        return parse_definitions(text, known);
      });
      known_hosts_ = catalog.host_names();
    }
    Result<Definitions>* result = reading_.result();
    if (result == nullptr) return Fault{};
    if (!*result) return bad_request("{}.", result->error().message);
    definitions_ = &**result;
    return {};
  }

  Handled<> hash_passwords(Catalog& catalog) {
    auto& passwords = definitions_->passwords;
    for (; !passwords.empty(); passwords.erase(passwords.begin())) {
      const auto& [name, password] = *passwords.begin();
      if (catalog.configured().users.by_name.contains(name)) continue;
      const Handled<StoredPassword> hashed = hashing_.hash(catalog, password);
      KOINE_TRY(hashed);
      definitions_->users.at(name).password = *hashed;
      hashing_ = {};
    }
    return {};
  }

  CatalogChange change_for(const Catalog& catalog, std::vector<std::string>& left_out) const {
    const Configured& configured = catalog.configured();
    const auto keep_configured = [&left_out](const std::string& subject) {
      left_out.push_back(subject + ": it is configured, and is kept as it is");
    };
    CatalogChange change;
    for (const auto& [name, host] : definitions_->hosts) {
      if (configured.hosts.contains(name)) {
        if (host.entry.default_type != configured.hosts.at(name).default_type)
          keep_configured(fmt::format("vhost '{}'", name));
      } else if (host.is_listed || !std::ranges::binary_search(known_hosts_, name)) {
        change.hosts[name] = host.entry;
      }
    }
    for (const auto& [name, user] : definitions_->users) {
      if (configured.users.by_name.contains(name)) {
        keep_configured(fmt::format("user '{}'", name));
      } else {
        change.users[name] = user;
      }
    }
    add_grants(catalog, change, left_out);
    for (const Policy& policy : definitions_->policies) {
      const PolicyKey key = PolicyKey::of(policy);
      const Policy* before = catalog.find_policy(key);
      if (before == nullptr || document_of(key, *before) != document_of(key, policy))
        change.policies[key] = policy;
    }
    return change;
  }

  void add_grants(const Catalog& catalog, CatalogChange& change,
                  std::vector<std::string>& left_out) const {
    for (const auto& [key, permissions] : definitions_->grants) {
      const auto imported = change.users.find(key.user);
      const User* user =
          imported != change.users.end() ? &*imported->second : catalog.find_user(key.user);
      const auto leave_out = [&, &at = key](std::string_view reason) {
        left_out.push_back(
            fmt::format("permissions of user '{}' in vhost '{}': {}", at.user, at.host, reason));
      };
      if (user == nullptr) {
        leave_out("there is no such user");
      } else if (user->has_full_rights) {
        const auto is_whole = [&given = permissions](Right it) {
          return given.pattern_of(it) == ".*";
        };
        if (!std::ranges::all_of(all_rights, is_whole)) leave_out("the user has full rights");
      } else if (!catalog.is_configured(key)) {
        change.grants[key] = permissions;
      } else if (user->permissions.at(key.host) != permissions) {
        leave_out("they are configured, and are kept as they are");
      }
    }
  }

  Handled<> log_omissions(const Call& call) {
    while (logged_count_ < definitions_->omissions.size()) {
      log_omission(definitions_->omissions[logged_count_++]);
      ++omission_count_;
      if (call.is_slice_over()) return call.pause();
    }
    return {};
  }

  Handled<> load_host(const Call& call, const std::string& name) {
    Host* host = catalog_of(call).find_host(name);
    const auto wanted = definitions_->hosts.find(name);
    const bool lacks_some =
        wanted != definitions_->hosts.end() && !DefinitionsLoader().is_finished(wanted->second);
    if (host == nullptr && lacks_some) elsewhere_.push_back(in_quotes(name));
    if (host != nullptr && lacks_some) {
      Recorder& recorder = host->recorder();
      while (!loader_.is_finished(wanted->second)) {
        if (!loader_.load_next(*host, wanted->second)) return Fault{};
        barrier_ = recorder.barrier();
        if (call.is_slice_over()) return call.pause();
      }
      // A host that was deleted and made again meanwhile has lower barriers.
      barrier_ = std::min(barrier_, recorder.barrier());
      recorder.demand(barrier_);
      if (recorder.durable() < barrier_) return Fault{};
    }
    omission_count_ += std::exchange(loader_, {}).omission_count();
    barrier_ = 0;
    return {};
  }

  Errand<Result<Definitions>> reading_;
  std::vector<std::string> known_hosts_;
  /// What `reading_` gave.
  Definitions* definitions_ = nullptr;
  Hashing hashing_;
  std::optional<Catalog::Receipt> receipt_;
  bool changes_catalog_ = false;
  /// The hosts that other brokers serve, in quotes.
  std::vector<std::string> elsewhere_;
  std::size_t logged_count_ = 0;
  std::size_t omission_count_ = 0;
  Tour tour_;
  // Of the host in hand.
  DefinitionsLoader loader_;
  Barrier barrier_ = 0;
};

}  // namespace

Outcome import_definitions(Call& call) { return call.state<Import>().go_on(call); }

}  // namespace koine::admin::rabbitmq
