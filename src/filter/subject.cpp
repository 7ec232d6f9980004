#include "filter/subject.h"

#include <algorithm>

namespace koine::filter {
namespace {

constexpr std::uint8_t priority_default = 4;
constexpr std::size_t head_bytes_per_step = 8;
/// A larger head is large by its values, which a search steps over.
constexpr std::size_t head_searched_max = 128 * kibibyte;

Property text_or_missing(const std::optional<std::string>& text) {
  return text ? Property{std::string_view(*text)} : Property{};
}

}  // namespace

std::uint64_t Subject::search_steps() const {
  return 1 + (std::min(message_.head.size(), head_searched_max) / head_bytes_per_step);
}

Property Subject::read_property(Origin origin) {
  if (!decoded_) decoded_ = std::make_unique<const Message>(codecs_.decode(message_));
  switch (origin) {
    case Origin::Priority: return {std::int64_t{decoded_->priority.value_or(priority_default)}};
    case Origin::MessageId: return text_or_missing(decoded_->message_id);
    case Origin::CorrelationId: return text_or_missing(decoded_->correlation_id);
    case Origin::Type: return text_or_missing(decoded_->type);
    case Origin::Timestamp:
      return {decoded_->timestamp.value_or(WallTime()).time_since_epoch().count()};
    case Origin::DeliveryMode:
      return {std::string_view(decoded_->persistent == true ? "PERSISTENT" : "NON_PERSISTENT")};
    case Origin::ContentType: return text_or_missing(decoded_->content_type);
    case Origin::To: return text_or_missing(decoded_->to);
    case Origin::ReplyTo: return text_or_missing(decoded_->reply_to);
    case Origin::ReplyToGroup: return text_or_missing(decoded_->reply_to_group);
    case Origin::Group: return text_or_missing(decoded_->app_id);
    case Origin::User: return text_or_missing(decoded_->user_id);
    case Origin::Header: break;
  }
  KOINE_UNREACHABLE();
}

}  // namespace koine::filter
