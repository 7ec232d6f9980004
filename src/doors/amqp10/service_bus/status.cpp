#include "doors/amqp10/service_bus/status.h"

#include "doors/amqp10/service_bus/entity.h"

namespace koine::amqp10::service_bus {
namespace {

std::int32_t status_of(std::string_view kind) {
  using namespace condition;
  if (kind == unauthorized) return 401;
  if (kind == limit_exceeded || kind == too_large) return 403;
  if (kind == not_found || kind == message_not_found) return 404;
  if (kind == already_exists) return 409;
  if (kind == lock_lost || kind == session_lock_lost) return 410;
  return kind == not_implemented ? 501 : 400;
}

/// In both spellings: `$cbs` has one and `$management` the other, and clients differ too.
std::string encode_status(std::int32_t status, std::string_view description,
                          std::string_view kind) {
  return encode_map([&](Writer& writer) {
    for (const char* name : {"statusCode", "status-code"}) writer.entry(name, status);
    for (const char* name : {"statusDescription", "status-description"})
      writer.entry(name, description);
    if (kind.empty()) return;
    for (const char* name : {"errorCondition", "error-condition"}) writer.entry(name, Symbol{kind});
  });
}

}  // namespace

Reply reply_with(std::int32_t status, std::string body) {
  return {.application_properties = encode_status(status, "OK", {}), .body = std::move(body)};
}

Reply reply_to(const Refusal& refusal) {
  return {.application_properties =
              encode_status(status_of(refusal.condition), refusal.description, refusal.condition)};
}

}  // namespace koine::amqp10::service_bus
