#include "doors/pulsar/schemas.h"

#include <fmt/core.h>

namespace koine::pulsar {
namespace {

constexpr std::size_t schema_version_size = 8;

bool is_real(const std::optional<Schema>& schema) {
  constexpr std::int32_t auto_consume = 21;
  return schema && schema->kind > 0 && schema->kind != auto_consume;
}

std::string schema_note(std::uint64_t number) { return fmt::format("pulsar/schema/{}", number); }

std::optional<StoredSchema> schema_numbered(const LogHandle& log, std::uint64_t number) {
  const std::optional<std::string_view> note = log.note(schema_note(number));
  StoredSchema stored{version_of(number)};
  if (!note || !decode(*note, stored.schema)) return std::nullopt;
  return stored;
}

}  // namespace

std::string version_of(std::uint64_t number) {
  std::string version(schema_version_size, '\0');
  store_big_endian(version.data(), number);
  return version;
}

std::optional<StoredSchema> find_schema(const LogHandle& log, std::optional<ByteView> version) {
  if (version && !version->empty()) {
    if (version->size() != schema_version_size) return std::nullopt;
    return schema_numbered(log, load_big_endian<std::uint64_t>(version->data()));
  }
  std::uint64_t last = 0;
  while (log.note(schema_note(last + 1))) ++last;
  return schema_numbered(log, last);
}

Handled<> check_schema(const LogHandle& log, const std::optional<Schema>& schema) {
  const std::optional<StoredSchema> first = schema_numbered(log, 0);
  if (!schema || !is_real(schema) || !first || first->schema.kind == schema->kind) return {};
  return Refusal{ServerError::IncompatibleSchema, "The topic's schema is of another type."};
}

Handled<std::string> add_schema(LogHandle& log, std::string_view queue,
                                std::optional<Schema> schema) {
  if (!schema || !is_real(schema)) return std::string();
  KOINE_TRY(check_schema(log, schema));
  log.hold();
  std::uint64_t number = 0;
  for (; const std::optional<StoredSchema> stored = schema_numbered(log, number); ++number) {
    if (stored->schema.definition == schema->definition) return stored->version;
  }
  KOINE_TRY(handled(log.admit_change(), queue));
  std::string note;
  if (number >= schemas_per_topic_max ||
      !log.set_note(schema_note(number), encode(note, *schema))) {
    return Refusal{ServerError::IncompatibleSchema,
                   "A topic may have 1000 schemas, of 260 KiB each."};
  }
  return version_of(number);
}

}  // namespace koine::pulsar
