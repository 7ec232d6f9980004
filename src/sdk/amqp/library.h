#pragma once

// From 0.12 on the old name is still there, but warns.
#if __has_include(<rabbitmq-c/amqp.h>)
#include <rabbitmq-c/amqp.h>
#else
#include <amqp.h>
#endif

#include <cstdint>
#include <span>
#include <string_view>

// rabbitmq-c's values, which all borrow what they are made from.

namespace koine::sdk::amqp {

[[nodiscard]] inline amqp_bytes_t bytes_of(std::string_view text) {
  // The encoder copies from it even when it is empty, so it must not be null.
  return {text.size(), const_cast<char*>(text.empty() ? "" : text.data())};
}

[[nodiscard]] inline std::string_view view_of(amqp_bytes_t bytes) {
  return {static_cast<const char*>(bytes.bytes), bytes.len};
}

[[nodiscard]] inline amqp_table_t table_of(std::span<amqp_table_entry_t> entries) {
  return {static_cast<int>(entries.size()), entries.data()};
}

[[nodiscard]] inline amqp_table_entry_t entry(std::string_view name, std::string_view text) {
  return {bytes_of(name), {AMQP_FIELD_KIND_UTF8, {.bytes = bytes_of(text)}}};
}

[[nodiscard]] inline amqp_table_entry_t entry(std::string_view name, std::int64_t number) {
  return {bytes_of(name), {AMQP_FIELD_KIND_I64, {.i64 = number}}};
}

[[nodiscard]] inline amqp_table_entry_t entry(std::string_view name, amqp_table_t table) {
  return {bytes_of(name), {AMQP_FIELD_KIND_TABLE, {.table = table}}};
}

[[nodiscard]] inline amqp_table_entry_t true_entry(std::string_view name) {
  return {bytes_of(name), {AMQP_FIELD_KIND_BOOLEAN, {.boolean = 1}}};
}

template <typename Arguments>
[[nodiscard]] const Arguments& arguments_of(const amqp_method_t& method) {
  return *static_cast<const Arguments*>(method.decoded);
}

}  // namespace koine::sdk::amqp
