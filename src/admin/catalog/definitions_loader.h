#pragma once

#include "admin/catalog/definitions.h"

namespace koine {

class Host;

/// Creates what a host lacks, one object at a time, and changes nothing that it has but the
/// settings of Service Bus entities. Logs what it could not create, and what exists with other
/// properties. Each call must be given the same definitions.
class DefinitionsLoader {
 public:
  [[nodiscard]] bool is_finished(const HostDefinitions& definitions) const;
  /// False if it must wait for the disk. Requires: it is not finished.
  [[nodiscard]] bool load_next(Host& host, const HostDefinitions& definitions);
  [[nodiscard]] std::size_t omission_count() const { return omission_count_; }

 private:
  void omit(std::string_view omission);

  std::size_t exchange_ = 0;
  std::size_t queue_ = 0;
  std::size_t binding_ = 0;
  std::size_t entity_ = 0;
  std::size_t omission_count_ = 0;
};

/// Writes one line of the list of what definitions ask for in vain.
void log_omission(std::string_view omission);

}  // namespace koine
