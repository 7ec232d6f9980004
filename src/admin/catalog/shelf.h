#pragma once

#include "admin/calls/outcome.h"
#include "admin/catalog/entries.h"
#include "admin/catalog/storage.h"
#include "core/state.h"

namespace koine {

/// Keeps the catalog's entries, as JSON documents in the key space of `catalog_host`. That host is
/// opened only if it exists, or for the first entry.
class Shelf {
 public:
  struct Contents {
    CatalogChange entries;
    /// Hosts that have been deleted, whose journals may still be there.
    std::vector<std::string> deleted_hosts;
  };

  explicit Shelf(Storage& storage) : storage_(storage) {}

  Result<Contents> load();
  /// Requires: `state` is that of `catalog_host`.
  static Result<Contents> read(State& state);
  /// For a shared storage. Null while another broker has it.
  void set_host(Host* host) { host_ = host; }
  /// A host that is erased counts as deleted until `forget_deletion`. It may have to wait.
  admin::Handled<> store(const CatalogChange& change);
  void forget_deletion(const std::string& host);

  [[nodiscard]] bool is_open() const { return host_ != nullptr; }
  /// That of all that has been stored.
  [[nodiscard]] Barrier barrier() const;
  [[nodiscard]] bool has_reached(Barrier barrier) const;

 private:
  Result<void> open();
  /// No document erases the key.
  void write(const std::string& key, const std::optional<std::string>& document);

  Storage& storage_;
  Host* host_ = nullptr;
};

}  // namespace koine
