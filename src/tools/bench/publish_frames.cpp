#include "tools/bench/publish_frames.h"

#include "tools/bench/amqp09_connection.h"
#include "wire/amqp09/content.h"
#include "wire/amqp09/properties.h"

namespace koine::bench {
namespace {

std::string publish_method(std::string_view exchange, std::string_view routing_key) {
  Buffer frame;
  amqp09::write_method(frame, Amqp09Connection::channel,
                       amqp09::BasicPublish{.exchange = exchange, .routing_key = routing_key});
  return std::string(frame.view());
}

struct ContentFrames {
  std::string header;
  std::string body;
};

ContentFrames content_frames(const Options& options, std::optional<std::int32_t> shard,
                             ByteView body, std::size_t frame_size_max) {
  amqp09::Properties fields{.delivery_mode = options.transient ? amqp09::delivery_mode_transient
                                                               : amqp09::delivery_mode_persistent};
  const std::string headers =
      amqp09::encode_table({{std::string(shard_header), {shard.value_or(0)}}});
  if (shard) fields.headers = amqp09::RawTable{headers};
  Buffer properties;
  amqp09::write_properties(properties, fields);
  Buffer frames;
  amqp09::write_content(frames, Amqp09Connection::channel, properties.view(), body, frame_size_max);
  const std::size_t header_size = amqp09::header_frame_size(properties.view());
  return {std::string(frames.view().substr(0, header_size)),
          std::string(frames.view().substr(header_size))};
}

}  // namespace

PublishFrames::PublishFrames(const Options& options, const Layout& layout, const Payload& payload,
                             std::size_t frame_size_max)
    : payload_(&payload) {
  const auto content_for = [&](std::optional<std::int32_t> shard) {
    return content_frames(options, shard, payload.blank(), frame_size_max);
  };
  ContentFrames plain = content_for(std::nullopt);
  kept_target_ = {publish_method("", layout.kept_queue) + plain.header, options.queues};
  for (const Route& route : layout.routes) {
    const std::string header = route.shard ? content_for(route.shard).header : plain.header;
    targets_.push_back({publish_method(layout.exchange, route.routing_key) + header, route.queue});
  }
  body_frames_ = std::move(plain.body);
}

}  // namespace koine::bench
