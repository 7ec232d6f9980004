#include <fmt/core.h>

#include "base/base64.h"
#include "base/text.h"
#include "doors/pulsar/producer.h"
#include "doors/pulsar/web/json.h"
#include "doors/pulsar/web/message_id.h"
#include "doors/pulsar/web/sockets.h"

namespace koine::pulsar {
namespace {

/// The numbers in a `result`.
enum class SendFault : std::uint8_t { BadJson = 3, BadPayload = 7, Other = 8 };

/// A number, or a string that holds one.
std::optional<std::int64_t> member_number(const Json& object, const char* name) {
  const auto found = object.find(name);
  if (found == object.end()) return std::nullopt;
  return found->is_number_integer() ? found->get<std::int64_t>()
                                    : parse_integer<std::int64_t>(member_text(object, name));
}

class SocketProducer final : public Door {
 public:
  SocketProducer(Client& client, const Topic& topic) : client_(client), producer_(client, topic) {}

  Handled<> enter(std::unique_ptr<Client>& owner, const WebRequest& request) {
    KOINE_TRY(producer_.enter({.name = request.find("producerName").value_or("")}));
    owned_ = std::move(owner);
    return {};
  }

  Progress receive(ByteView input) override {
    if (client_.effort >= Client::effort_per_turn) client_.link.wake();
    if (client_.effort >= Client::effort_per_turn || producer_.state() != Producer::State::Ready)
      return {.stalled = true};
    client_.effort += input.size();
    const Json message = parse_json(input);
    std::optional<Json> reply = message.is_object()
                                    ? send(message)
                                    : fault(SendFault::BadJson, "A message must be a JSON object.");
    client_.commons.unpacker.trim();
    if (!reply) return {.stalled = true};
    if (message.contains("context")) (*reply)["context"] = message["context"];
    client_.link.out().append(text_of(*reply));
    return {input.size()};
  }

  void on_wake() override {
    client_.effort = 0;
    if (producer_.state() == Producer::State::Ended) client_.link.close();
  }

  void on_shutdown() override {}

 private:
  static Json fault(SendFault code, std::string_view reason) {
    return {{"result", fmt::format("send-error:{}", static_cast<int>(code))},
            {"errorCode", code},
            {"errorMsg", reason}};
  }

  /// Nothing if it must stall.
  std::optional<Json> send(const Json& message) {
    const std::optional<std::string> payload = decode_base64(member_text(message, "payload"));
    if (!payload || !message.contains("payload") || !message["payload"].is_string())
      return fault(SendFault::BadPayload, "payload must be base64.");
    const std::int64_t now = client_.handle->wall_time().time_since_epoch().count();
    Metadata metadata{.producer_name = producer_.name(),
                      .sequence_id = sent_count_,
                      .publish_time = static_cast<std::uint64_t>(now)};
    std::deque<std::string> texts;
    // PHP writes an empty map as a list.
    if (const auto properties = message.find("properties");
        properties != message.end() && !properties->empty()) {
      if (!properties->is_object())
        return fault(SendFault::BadJson, "properties must be an object.");
      for (const auto& [name, value] : properties->get_ref<const Json::object_t&>()) {
        if (!value.is_null())
          metadata.properties.push_back({name, value.is_string()
                                                   ? value.get_ref<const std::string&>()
                                                   : texts.emplace_back(text_of(value))});
      }
    }
    if (const std::string_view key = member_text(message, "key"); !key.empty())
      metadata.partition_key = key;
    if (const auto time = member_number(message, "eventTime"); time > 0) metadata.event_time = time;
    if (const auto time = member_number(message, "deliverAt"); time > 0) metadata.deliver_at = time;
    if (const auto delay = member_number(message, "deliverAfterMs").value_or(0); delay > 0)
      metadata.deliver_at = now + std::min(delay, duration_max.count());
    const Handled<MessageId> id = producer_.publish(metadata, *payload);
    if (!id && id.error().is_stall) return std::nullopt;
    if (!id && id.error().code == ServerError::TopicNotFound) client_.link.close();
    if (!id) return fault(SendFault::Other, id.error().message);
    ++sent_count_;
    return Json{{"result", "ok"}, {"errorCode", 0}, {"messageId", text_of(*id)}};
  }

  std::unique_ptr<Client> owned_;
  Client& client_;
  Producer producer_;
  std::uint64_t sent_count_ = 0;
};

}  // namespace

Handled<std::unique_ptr<Door>> open_socket_producer(std::unique_ptr<Client>& client,
                                                    std::string_view topic,
                                                    const WebRequest& request) {
  const Handled<Topic> found = find_topic(*client, topic, Right::Write, IfMissing::Create);
  KOINE_TRY(found);
  auto door = std::make_unique<SocketProducer>(*client, *found);
  KOINE_TRY(door->enter(client, request));
  return std::unique_ptr<Door>(std::move(door));
}

}  // namespace koine::pulsar
