#include "admin/catalog/shelf.h"

#include <algorithm>

#include "admin/catalog/definitions_sections.h"
#include "admin/catalog/documents.h"
#include "base/percent.h"
#include "base/text.h"
#include "core/host.h"
#include "envelope/json_document.h"

namespace koine {
namespace {

constexpr std::size_t shelf_size_max = 64 * mebibyte;

// The keys are part of the disk format.
constexpr std::string_view host_prefix = "host/";
constexpr std::string_view deletion_prefix = "deleted-host/";
constexpr std::string_view user_prefix = "user/";
constexpr std::string_view grant_prefix = "permissions/";
constexpr std::string_view policy_prefix = "policy/";
constexpr std::string_view operator_policy_prefix = "operator-policy/";

using Documents = std::map<std::string, std::optional<std::string>>;

std::string shelf_key(std::string_view prefix, std::string_view name) {
  return fmt::format("{}{}", prefix, percent_encoded(name));
}

std::string shelf_key(std::string_view prefix, std::string_view host, std::string_view name) {
  return fmt::format("{}/{}", shelf_key(prefix, host), percent_encoded(name));
}

Documents documents_of(const CatalogChange& change) {
  Documents documents;
  const auto add = [&](const std::string& key, const auto& name, const auto& entry) {
    documents[key] = entry ? std::optional(admin::dumped(document_of(name, *entry))) : std::nullopt;
  };
  for (const auto& [name, host] : change.hosts) {
    add(shelf_key(host_prefix, name), name, host);
    if (!host) documents[shelf_key(deletion_prefix, name)] = admin::dumped({{"name", name}});
  }
  for (const auto& [name, user] : change.users) add(shelf_key(user_prefix, name), name, user);
  for (const auto& [key, permissions] : change.grants)
    add(shelf_key(grant_prefix, key.host, key.user), key, permissions);
  for (const auto& [key, policy] : change.policies) {
    add(shelf_key(key.is_operator ? operator_policy_prefix : policy_prefix, key.host, key.name),
        key, policy);
  }
  return documents;
}

Result<void> read_document(std::string_view key, const keys::Value& value, Definitions& read,
                           std::vector<std::string>& deleted_hosts) {
  const auto* text = value.as<keys::String>();
  const Result<Value> json = envelope::parse_json_document(text != nullptr ? *text : "", "it");
  KOINE_TRY(json);
  if (json->get_if<Table>() == nullptr) return Failure{"it is no JSON object"};
  std::optional<Failure> failure;
  const JsonObject item(*json->get_if<Table>(), "", failure);
  if (key.starts_with(host_prefix)) {
    sections::read_host_entry(item, read);
  } else if (key.starts_with(deletion_prefix)) {
    deleted_hosts.push_back(sections::read_host(item, read, "name"));
    if (key != shelf_key(deletion_prefix, deleted_hosts.back())) item.fail("name", "is another");
  } else if (key.starts_with(user_prefix)) {
    sections::read_user(item, read);
  } else if (key.starts_with(grant_prefix)) {
    sections::read_grant(item, read);
  } else if (key.starts_with(policy_prefix) || key.starts_with(operator_policy_prefix)) {
    sections::read_policy(item, item, key.starts_with(operator_policy_prefix), read);
  } else {
    return Failure{"it is of a kind that this Koine does not know"};
  }
  if (failure) return *failure;
  return {};
}

}  // namespace

Result<Shelf::Contents> Shelf::load() {
  const auto names = storage_.host_names();
  KOINE_TRY(names);
  if (std::ranges::count(*names, catalog_host) == 0) return Contents();
  KOINE_TRY(open());
  return read(host_->state());
}

Result<Shelf::Contents> Shelf::read(State& state) {
  Contents contents;
  Definitions read;
  std::optional<Failure> failure;
  for (const auto& [number, space] : state.keys().spaces()) {
    space.for_each([&](const auto& item) {
      const Result<void> known =
          read_document(item.name, item.value.value, read, contents.deleted_hosts);
      if (known) return;
      failure = Failure{fmt::format("cannot read {} in the journal of users and policies: {}",
                                    in_quotes(item.name), known.error().message)};
    });
  }
  if (failure) return *failure;
  CatalogChange& entries = contents.entries;
  for (const auto& [name, host] : read.hosts) {
    if (host.is_listed) entries.hosts[name] = host.entry;
  }
  entries.users.insert(read.users.begin(), read.users.end());
  entries.grants.insert(read.grants.begin(), read.grants.end());
  for (const Policy& policy : read.policies) entries.policies[PolicyKey::of(policy)] = policy;
  return contents;
}

admin::Handled<> Shelf::store(const CatalogChange& change) {
  const Documents documents = documents_of(change);
  if (documents.empty()) return {};
  if (const Result<void> opened = open(); !opened)
    return admin::Fault{500, "internal_error", opened.error().message};
  std::size_t size = 0;
  for (const auto& [key, document] : documents) {
    if (document && !key.starts_with(deletion_prefix)) size += key.size() + document->size();
  }
  // A full disk must not prevent a deletion.
  if (size > 0) {
    if (host_->state().keys().footprint() + size > shelf_size_max) {
      return admin::bad_request(
          "The stored users, permissions, policies and hosts may take {} MiB.",
          shelf_size_max / mebibyte);
    }
    const Answer<void> admitted = host_->recorder().admit(size);
    if (!admitted && admitted.error() == Error::Busy) return admin::Fault{};
    if (!admitted) return admin::Fault{507, "disk_full", "The disk is full."};
  }
  for (const auto& [key, document] : documents) write(key, document);
  return {};
}

void Shelf::forget_deletion(const std::string& host) {
  write(shelf_key(deletion_prefix, host), std::nullopt);
}

Barrier Shelf::barrier() const { return is_open() ? host_->recorder().barrier() : 0; }

bool Shelf::has_reached(Barrier barrier) const {
  return is_open() ? host_->recorder().durable() >= barrier : !storage_.is_shared();
}

Result<void> Shelf::open() {
  if (is_open()) return {};
  const Result<Host*> host = storage_.open_host(std::string(catalog_host), nullptr);
  KOINE_TRY(host);
  host_ = *host;
  return {};
}

void Shelf::write(const std::string& key, const std::optional<std::string>& document) {
  Recorder& recorder = host_->recorder();
  if (document) {
    recorder.record(record::KeyChanged{{0, key}, keys::StringSet{*document}});
  } else if (host_->state().keys().find({0, key}) != nullptr) {
    recorder.record(record::KeyChanged{{0, key}, keys::Erased{}});
  }
  recorder.demand(recorder.barrier());
}

}  // namespace koine
