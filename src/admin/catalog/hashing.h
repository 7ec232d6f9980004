#pragma once

#include "admin/catalog/errand.h"

namespace koine {

/// Makes one password fit for the disk.
class Hashing {
 public:
  /// Waits until it is done. Requires: each call gives the same password.
  admin::Handled<StoredPassword> hash(Catalog& catalog, const std::string& password);

 private:
  Errand<Result<StoredPassword>> errand_;
};

}  // namespace koine
