#pragma once

#include "access/log_handle.h"
#include "doors/pulsar/refusal.h"

// A topic's schemas are notes of its queue. They are stored and given back, not read: a new one
// need only be of the same kind. A version is as on the wire, eight bytes.

namespace koine::pulsar {

inline constexpr std::size_t schemas_per_topic_max = 1000;

struct StoredSchema {
  std::string version;
  /// Borrowed from the note.
  Schema schema;
};

[[nodiscard]] std::string version_of(std::uint64_t number);
/// With no version, the latest.
[[nodiscard]] std::optional<StoredSchema> find_schema(const LogHandle& log,
                                                      std::optional<ByteView> version);
Handled<> check_schema(const LogHandle& log, const std::optional<Schema>& schema);
/// Gives the version of an equal one if there is any, and an empty version for no schema.
Handled<std::string> add_schema(LogHandle& log, std::string_view queue,
                                std::optional<Schema> schema);

}  // namespace koine::pulsar
