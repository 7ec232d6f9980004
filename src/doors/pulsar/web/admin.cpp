#include "doors/pulsar/web/admin.h"

#include <fmt/core.h>

#include "doors/pulsar/consumer.h"
#include "doors/pulsar/lookups.h"
#include "doors/pulsar/web/directory.h"
#include "doors/pulsar/web/stats.h"

namespace koine::pulsar {
namespace {

WebReply in_use(std::string_view what) {
  return error_reply(412, fmt::format("The {} has connected clients.", what));
}

std::optional<std::uint32_t> partition_count_in(const WebRequest& request) {
  Json count = parse_json(request.body);
  if (count.is_object()) count = count.value("partitions", Json());
  if (!count.is_number_unsigned() || count < 1 || count > partitions_max) return std::nullopt;
  return count.get<std::uint32_t>();
}

WebReply bad_partition_count() {
  return error_reply(406, fmt::format("The body must be a number from 1 to {}.", partitions_max));
}

Handled<WebReply> create(Client& client, std::string_view name,
                         std::optional<std::uint32_t> partition_count) {
  if (!partition_count) return bad_partition_count();
  if (find_topic(client, name, std::nullopt)) return error_reply(409, "This topic already exists.");
  const Handled<std::string> queue = queue_named(name);
  KOINE_TRY(queue);
  KOINE_TRY(create_topic(client, *queue, *partition_count));
  return WebReply();
}

Handled<WebReply> grow(Client& client, const Topic& topic, std::optional<std::uint32_t> count) {
  Handled<LogHandle> log = topic.open(client, Right::Configure);
  KOINE_TRY(log);
  if (!count) return bad_partition_count();
  if (*count < topic.partition_count) return error_reply(422, "Partitions cannot be removed.");
  KOINE_TRY(handled(log->admit_growth(*count), topic.queue));
  log->grow_to(*count);
  return WebReply();
}

Handled<WebReply> remove(Client& client, const Topic& topic, bool is_forced) {
  KOINE_TRY(topic.open(client, Right::Configure));
  if (topic.partition) return error_reply(405, "A partition cannot be deleted by itself.");
  for (const Topic& part : topic.parts()) {
    const std::shared_ptr<Room> room = part.enter_room(client);
    if (!is_forced && (!room->producers.empty() || !room->consumers.empty()))
      return in_use("topic");
  }
  const Answer<std::uint64_t> deleted =
      client.handle->delete_queue(topic.queue, {.if_unused = !is_forced});
  if (!deleted && deleted.error() == Error::QueueInUse) return in_use("topic");
  KOINE_TRY(handled(deleted, topic.queue));
  return WebReply();
}

Handled<WebReply> show_stats(Client& client, const Topic& topic, bool by_partition) {
  Handled<Json> stats = stats_of(client, topic);
  KOINE_TRY(stats);
  if (!by_partition) return reply_with(*stats);
  (*stats)["metadata"] = {{"partitions", topic.partition_count}};
  for (const Topic& part : topic.parts()) {
    Handled<Json> own = stats_of(client, part);
    KOINE_TRY(own);
    (*stats)["partitions"][part.name()] = std::move(*own);
  }
  return reply_with(*stats);
}

Handled<WebReply> change_subscription(Client& client, const WebRequest& request,
                                      std::string_view name) {
  const bool is_put = request.method == "PUT";
  const Handled<Topic> topic =
      find_topic(client, name, Right::Read, is_put ? IfMissing::Create : IfMissing::Fail);
  KOINE_TRY(topic);
  const std::string& subscription = request.path[1];
  const Answer<std::size_t> consumer_count =
      GroupHandle(*client.handle, topic->queue, subscription).consumer_count();
  if (!is_put) {
    if (consumer_count && *consumer_count > 0 && request.find("force") != "true")
      return in_use("subscription");
    if (topic->partition)
      return error_reply(405, "A subscription is deleted from the whole topic.");
    KOINE_TRY(handled(client.handle->delete_group(topic->queue, subscription), topic->queue));
    return WebReply();
  }
  if (consumer_count) return error_reply(409, "The subscription already exists.");
  const Json start = parse_json(request.body);
  const Json ledger = start.is_object() ? start.value("ledgerId", Json()) : Json();
  if (!ledger.is_null() && ledger != earliest_id.ledger && ledger != latest_id.ledger) {
    return error_reply(
        400,
        "A new subscription starts at the earliest or the latest message. Seek it from there.");
  }
  KOINE_TRY(
      handled(client.handle->ensure_group(
                  topic->queue, subscription,
                  {.start = ledger == earliest_id.ledger ? GroupStart::Oldest : GroupStart::Next}),
              topic->queue));
  return WebReply();
}

Handled<WebReply> serve_topic(Client& client, const WebRequest& request, std::string_view name) {
  const std::deque<std::string>& path = request.path;
  if (path.size() == 2 && path[0] == "subscription" &&
      (request.method == "PUT" || request.method == "DELETE")) {
    return change_subscription(client, request, name);
  }
  if (path.size() > 1) return no_such_path();
  const std::string route = fmt::format("{} {}", request.method, path.empty() ? "" : path[0]);
  if (route == "PUT ") return create(client, name, 0);
  if (route == "PUT partitions") return create(client, name, partition_count_in(request));
  if (route == "GET partitions") {
    const Handled<std::uint32_t> count =
        partition_count_of(client, name, request.find("checkAllowAutoCreation") == "true");
    KOINE_TRY(count);
    return reply_with({{"partitions", *count}});
  }
  const Handled<Topic> topic = find_topic(client, name, std::nullopt);
  KOINE_TRY(topic);
  if (route == "GET stats") return show_stats(client, *topic, false);
  if (route == "DELETE ") return remove(client, *topic, request.find("force") == "true");
  if (route == "GET subscriptions") {
    const auto names = GroupHandle(*client.handle, topic->queue, "").siblings();
    KOINE_TRY(handled(names, topic->queue));
    return reply_with(*names);
  }
  if (topic->partition || topic->partition_count == 0)
    return error_reply(404, "There is no such path for a topic that is not partitioned.");
  if (route == "GET partitioned-stats") return show_stats(client, *topic, true);
  if (route == "POST partitions") return grow(client, *topic, partition_count_in(request));
  if (route == "DELETE partitions") return remove(client, *topic, request.find("force") == "true");
  return no_such_path();
}

}  // namespace

Handled<WebReply> serve_admin(Client& client, WebRequest& request) {
  if (request.method == "GET" && request.take({"lookup", "v2", "topic"})) {
    const std::optional<std::string> topic = request.take_topic();
    return topic && request.path.empty() ? serve_lookup(client, request, *topic) : no_such_path();
  }
  if (!request.take({"admin", "v2"})) return no_such_path();
  const bool is_list =
      request.method == "GET" && request.path.size() == 4 && request.path[3] == "partitioned";
  const std::optional<std::string> topic = is_list ? std::nullopt : request.take_topic();
  return topic ? serve_topic(client, request, *topic) : serve_directory(client, request);
}

}  // namespace koine::pulsar
