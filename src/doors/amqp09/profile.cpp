#include "doors/amqp09/profile.h"

#include "wire/amqp09/frame.h"

namespace koine::amqp09 {
namespace {

constexpr Profile legacy(const Dialect& dialect) {
  return {.dialect = dialect,
          .offers_capabilities = false,
          .declarations_are_fatal = true,
          .compares_exchange_type_only = true,
          .binds_default_exchange = true,
          .missing_queue_fails_delete = true,
          .owner_may_drop_exclusive = true,
          .durable_exclusive_outlives_owner = true,
          .honours_no_local = true,
          .honours_immediate = true,
          .honours_flow = true,
          .honours_prefetch_size = true,
          .qos_is_per_channel = true,
          .recovers_in_place = true,
          .rollback_requeues = true,
          .close_ok_is_optional = true,
          .heartbeat_seconds = 0};
}

constexpr Profile profile_0_9_1{};
constexpr Profile profile_0_9 = legacy(dialect_0_9);
constexpr Profile profile_0_8 = legacy(dialect_0_8);
constexpr Profile profile_0_8_qpid = legacy(dialect_0_8_qpid);

bool is_qpid(const Table& properties) {
  const Value* value = find_field(properties, "product");
  const std::string product = value != nullptr ? to_text(*value).value_or("") : "";
  return product.find("qpid") != std::string::npos || product.find("Qpid") != std::string::npos;
}

}  // namespace

const Profile& default_profile() { return profile_0_9_1; }

const Profile* profile_for_header(ByteView header) {
  if (header == protocol_header) return &profile_0_9_1;
  if (header == ByteView("AMQP\x01\x01\x00\x09", 8)) return &profile_0_9;
  if (header == ByteView("AMQP\x01\x01\x08\x00", 8) || header == "AMQP\x01\x01\x09\x01") {
    return &profile_0_8;
  }
  return nullptr;
}

const Profile& profile_for_client(const Profile& by_header, const Table& properties) {
  if (&by_header == &profile_0_8 && is_qpid(properties)) return profile_0_8_qpid;
  // Older py-amqp sends the 0-9 header and means RabbitMQ's 0-9-1. Only such a client has these.
  if (&by_header == &profile_0_9 && find_field(properties, "capabilities") != nullptr) {
    return profile_0_9_1;
  }
  // Every profile is static.
  return by_header;  // NOLINT(bugprone-return-const-ref-from-parameter)
}

}  // namespace koine::amqp09
