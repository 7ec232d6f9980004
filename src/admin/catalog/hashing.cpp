#include "admin/catalog/hashing.h"

namespace koine {

admin::Handled<StoredPassword> Hashing::hash(Catalog& catalog, const std::string& password) {
  if (!errand_.has_begun()) {
    errand_.begin(catalog, [password]() -> Result<StoredPassword> {
      const Result<std::string> text = hash_password(password);
      KOINE_TRY(text);
      return StoredPassword::from_hash(*text);
    });
  }
  const Result<StoredPassword>* hashed = errand_.result();
  if (hashed == nullptr) return admin::Fault{};
  if (!*hashed) return admin::Fault{500, "internal_error", hashed->error().message};
  return **hashed;
}

}  // namespace koine
