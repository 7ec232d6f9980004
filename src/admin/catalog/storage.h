#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/result.h"
#include "core/policies.h"
#include "core/types.h"

namespace koine {

class Host;

/// The host that holds the catalog itself. No client can reach it.
inline constexpr std::string_view catalog_host;

/// Where hosts keep their journals. It gives each open host its turns.
class Storage {
 public:
  virtual ~Storage() = default;

  /// Those that have a journal.
  virtual Result<std::vector<std::string>> host_names() const = 0;
  /// Recovers the host, or creates it. Blocks. Requires: it is not open, nor being deleted.
  virtual Result<Host*> open_host(const std::string& name,
                                  std::shared_ptr<const Policies> policies) = 0;
  /// Destroys the host if it is open, and removes whatever there is of its journal. `done` runs in
  /// a later turn, once that is durable. Requires: the host has no handle.
  virtual void delete_host(const std::string& name, std::function<void(Result<void>)> done) = 0;

  /// Whether other brokers have the same journals. `open_host` then gives null, and the catalog is
  /// told when a host, or its own, is here.
  [[nodiscard]] virtual bool is_shared() const { return false; }
  /// Whether every broker has read the catalog that far.
  [[nodiscard]] virtual bool has_spread(Position /*catalog_head*/) const { return true; }
  /// Whether some broker serves it.
  [[nodiscard]] virtual bool is_placed(std::string_view /*host*/) const { return true; }
};

}  // namespace koine
