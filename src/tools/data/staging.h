#pragma once

#include "tools/data/report.h"
#include "tools/data/store_builder.h"

namespace koine::data {

/// New stores for some of a broker's hosts, built where no broker reads them. What is not
/// installed is removed.
class Staging {
 public:
  struct Host {
    std::unique_ptr<StoreBuilder> builder;
    /// About the store that it replaces.
    HostReport before;
  };

  virtual ~Staging() = default;

  /// The host's new store, which starts with all that can be saved of its present one.
  virtual Result<Host*> stage(const std::string& name) = 0;
  /// Puts the new stores in place, and deletes those that they replace.
  virtual Result<void> install() = 0;
};

}  // namespace koine::data
