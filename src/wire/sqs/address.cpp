#include "wire/sqs/address.h"

#include <fmt/core.h>

#include "base/percent.h"

namespace koine::sqs {

std::string queue_url(std::string_view origin, std::string_view queue) {
  return fmt::format("{}/{}/{}", origin, account_id, percent_encoded(queue));
}

std::string queue_in_url(std::string_view url) {
  if (url.ends_with('/')) url.remove_suffix(1);
  return percent_decoded(url.substr(url.rfind('/') + 1));
}

std::string queue_arn(std::string_view region, std::string_view queue) {
  return fmt::format("arn:aws:sqs:{}:{}:{}", region, account_id, queue);
}

std::optional<std::string_view> queue_in_arn(std::string_view arn) {
  // Empty stands for anything: the partition, the region and the account.
  for (const std::string_view expected : {"arn", "", "sqs", "", ""}) {
    const std::size_t end = arn.find(':');
    if (end == std::string_view::npos) return std::nullopt;
    if (!expected.empty() && arn.substr(0, end) != expected) return std::nullopt;
    arn.remove_prefix(end + 1);
  }
  return arn.empty() ? std::nullopt : std::optional(arn);
}

}  // namespace koine::sqs
