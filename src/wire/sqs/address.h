#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace koine::sqs {

inline constexpr std::string_view account_id = "000000000000";
inline constexpr std::string_view default_region = "us-east-1";
inline constexpr std::string_view fifo_suffix = ".fifo";

/// `origin` is a scheme and a host, such as `http://localhost:9324`.
[[nodiscard]] std::string queue_url(std::string_view origin, std::string_view queue);
/// The last segment of a URL, a path or a bare name.
[[nodiscard]] std::string queue_in_url(std::string_view url);

[[nodiscard]] std::string queue_arn(std::string_view region, std::string_view queue);
/// Whatever its region and account. Nothing if it is not the ARN of a queue.
[[nodiscard]] std::optional<std::string_view> queue_in_arn(std::string_view arn);

}  // namespace koine::sqs
