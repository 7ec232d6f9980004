#pragma once

#include "admin/catalog/definitions.h"

namespace koine {

/// Its users come with their passwords and permissions. A failure names the file and the place.
Result<Definitions> read_definitions_file(const std::string& file);

}  // namespace koine
