#include "doors/pulsar/lookups.h"

#include <fmt/core.h>

#include "doors/pulsar/topic.h"

namespace koine::pulsar {
namespace {

template <typename Reply>
Handled<> answer_with_error(Client& client, Reply reply, const Refusal& refusal) {
  if (refusal.is_stall) return refusal;
  reply.error = refusal.code;
  reply.message = refusal.message;
  client.write(reply);
  return {};
}

Handled<std::string> version_for(Client& client, const AddSchema& command) {
  const Handled<Topic> topic = find_topic(client, command.topic, Right::Write);
  KOINE_TRY(topic);
  Handled<LogHandle> log = topic->open(client, Right::Write);
  KOINE_TRY(log);
  return add_schema(*log, topic->queue, command.schema);
}

}  // namespace

Handled<StoredSchema> schema_of(Client& client, std::string_view name,
                                std::optional<ByteView> version) {
  const Handled<Topic> topic = find_topic(client, name, std::nullopt);
  KOINE_TRY(topic);
  const Handled<LogHandle> log = topic->open(client, std::nullopt);
  KOINE_TRY(log);
  if (std::optional<StoredSchema> stored = find_schema(*log, version)) return std::move(*stored);
  return Refusal{ServerError::TopicNotFound, "The topic has no such schema."};
}

Handled<std::uint32_t> partition_count_of(Client& client, std::string_view topic,
                                          bool may_be_missing) {
  const Handled<Topic> found = find_topic(client, topic, std::nullopt);
  if (found) return found->partition ? 0 : found->partition_count;
  if (may_be_missing && found.error().code == ServerError::TopicNotFound) return 0U;
  return found.error();
}

std::optional<std::string> service_url(const Client& client, const std::string& host,
                                       bool has_tls) {
  const Commons& commons = client.commons;
  const Endpoint own{host, has_tls ? commons.tls_port : commons.port};
  if (own.port == 0) return std::nullopt;
  const Endpoint end = (has_tls ? commons.advertised.tls : commons.advertised.plain).value_or(own);
  return fmt::format("pulsar{}://{}", has_tls ? "+ssl" : "", end.text());
}

Handled<> serve(Client& client, const AskPartitions& command) {
  const Handled<std::uint32_t> count =
      partition_count_of(client, command.topic, command.may_be_created);
  if (!count)
    return answer_with_error(client, Partitions{0, command.request_id, true}, count.error());
  client.write(Partitions{*count, command.request_id});
  return {};
}

Handled<> serve(Client& client, const Lookup& command) {
  if (const Handled<std::uint32_t> count = partition_count_of(client, command.topic, true);
      !count) {
    return answer_with_error(client, LookupResult{command.request_id, LookupResult::failed},
                             count.error());
  }
  // Some clients insist on the plain one, although they go on using the address that they have.
  const std::optional<std::string> tls_url = service_url(client, client.link.own_end().host, true);
  const std::string url = service_url(client, client.link.own_end().host, false)
                              .value_or("pulsar://" + client.link.own_end().text());
  client.write(LookupResult{.request_id = command.request_id, .url = url, .tls_url = tls_url});
  return {};
}

Handled<> serve(Client& client, const AskTopics& command) {
  const std::vector<std::string> names = command.mode == AskTopics::non_persistent
                                             ? std::vector<std::string>()
                                             : topics_in(client, command.name_space);
  std::size_t size = 0;
  for (const std::string& name : names) size += name.size() + 4;
  if (size > message_size_max)
    return not_allowed("The namespace's topics do not fit in one frame.");
  client.write(TopicList{command.request_id, {names.begin(), names.end()}});
  return {};
}

Handled<> serve(Client& client, const AskSchema& command) {
  const Handled<StoredSchema> stored = schema_of(client, command.topic, command.version);
  if (!stored) return answer_with_error(client, SchemaResult{command.request_id}, stored.error());
  client.write(SchemaResult{
      .request_id = command.request_id, .schema = stored->schema, .version = stored->version});
  return {};
}

Handled<> serve(Client& client, const AddSchema& command) {
  const Handled<std::string> version = version_for(client, command);
  if (!version) return answer_with_error(client, SchemaAdded{command.request_id}, version.error());
  SchemaAdded added{command.request_id};
  // Go's client would put an empty one on each message, and then look for it.
  if (!version->empty()) added.version = *version;
  client.write(added);
  return {};
}

}  // namespace koine::pulsar
