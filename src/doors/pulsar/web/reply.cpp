#include "doors/pulsar/web/reply.h"

namespace koine::pulsar {

WebReply reply_with(const Json& document) { return {200, text_of(document)}; }

WebReply error_reply(int status, std::string_view reason) {
  return {status, text_of(Json{{"reason", reason}})};
}

WebReply error_reply(const Refusal& refusal) {
  const auto with = [&](int status) { return error_reply(status, refusal.message); };
  using enum ServerError;
  switch (refusal.code) {
    case Authentication: return with(401);
    case Authorization: return with(403);
    case TopicNotFound:
    case SubscriptionNotFound: return with(404);
    case ConsumerBusy:
    case ProducerBusy:
    case ProducerFenced:
    case IncompatibleSchema: return with(409);
    case MetadataStore:
    case Persistence:
    case HeldByQuota:
    case TooManyRequests:
    case NotReady:
    case QuotaExceeded: return with(503);
    case Unknown:
    case Checksum:
    case ConsumerNotFound:
    case NotAllowed: return with(400);
  }
  KOINE_UNREACHABLE();
}

WebReply no_such_path() {
  return error_reply(404, "Koine does not serve this part of Pulsar's admin API.");
}

}  // namespace koine::pulsar
