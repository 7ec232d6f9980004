#include "wire/pulsar/topic_name.h"

#include <boost/locale/encoding_utf.hpp>

#include "base/text.h"
#include "base/utf8.h"

namespace koine::pulsar {
namespace {

constexpr std::string_view topic_scheme = "persistent://";
constexpr std::string_view partition_infix = "-partition-";

/// Where the part after `tenant/namespace/` starts, if all three parts are there.
std::optional<std::size_t> local_start(std::string_view name) {
  const std::size_t first = name.find('/');
  const std::size_t second = name.find('/', first + 1);
  if (second == std::string_view::npos || first == 0 || second == first + 1 ||
      second + 1 == name.size())
    return std::nullopt;
  return second + 1;
}

}  // namespace

Result<std::string, std::string_view> queue_of_topic(std::string_view topic) {
  constexpr std::string_view form = "A topic's name is NAME or persistent://TENANT/NAMESPACE/NAME.";
  if (topic.starts_with("non-persistent://"))
    return std::string_view("Koine has no non-persistent topics.");
  if (topic.empty() || !is_utf8(topic)) return form;
  if (topic.find('/') == std::string_view::npos) return std::string(topic);
  if (topic.starts_with(topic_scheme)) topic.remove_prefix(topic_scheme.size());
  const std::optional<std::size_t> local = local_start(topic);
  if (!local) return form;
  return std::string(topic.substr(0, *local - 1) == default_namespace ? topic.substr(*local)
                                                                      : topic);
}

std::optional<std::string_view> namespace_of(std::string_view queue) {
  if (!is_utf8(queue)) return std::nullopt;
  if (queue.find('/') == std::string_view::npos) return default_namespace;
  const std::optional<std::size_t> local = local_start(queue);
  if (!local || queue.substr(0, *local - 1) == default_namespace) return std::nullopt;
  return queue.substr(0, *local - 1);
}

std::string topic_of_queue(std::string_view queue, std::optional<std::uint32_t> partition) {
  std::string topic(topic_scheme);
  if (namespace_of(queue).value_or(default_namespace) == default_namespace)
    topic.append(default_namespace).append("/");
  topic.append(queue);
  if (partition) topic.append(partition_infix).append(std::to_string(*partition));
  return topic;
}

std::uint32_t partition_for(std::string_view key, std::uint32_t partition_count) {
  // Java's String.hashCode.
  std::uint32_t hash = 0;
  for (const char16_t unit :
       boost::locale::conv::utf_to_utf<char16_t>(key.data(), key.data() + key.size()))
    hash = (31 * hash) + unit;
  return (hash & INT32_MAX) % partition_count;
}

std::optional<PartitionName> split_partition(std::string_view name) {
  const std::size_t at = name.rfind(partition_infix);
  if (at == std::string_view::npos) return std::nullopt;
  const auto number = parse_integer<std::uint32_t>(name.substr(at + partition_infix.size()));
  if (!number) return std::nullopt;
  return PartitionName{name.substr(0, at), *number};
}

}  // namespace koine::pulsar
