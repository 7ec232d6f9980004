#include "tools/bench/publish_frames.h"

#include "tools/bench/connection.h"
#include "wire/amqp09/content.h"
#include "wire/amqp09/properties.h"

namespace koine::bench {
namespace {

std::string publish_method(std::string_view exchange, std::string_view routing_key) {
  Buffer frame;
  amqp09::write_method(frame, Connection::channel,
                       amqp09::BasicPublish{.exchange = exchange, .routing_key = routing_key});
  return std::string(frame.view());
}

}  // namespace

PublishFrames::PublishFrames(const Options& options, const Layout& layout, const Payload& payload,
                             std::size_t frame_size_max)
    : kept_target_{publish_method("", layout.kept_queue), options.queues} {
  for (const Route& route : layout.routes) {
    targets_.push_back({publish_method(layout.exchange, route.routing_key), route.queue});
  }
  Buffer properties;
  amqp09::write_properties(properties,
                           {.delivery_mode = options.transient ? amqp09::delivery_mode_transient
                                                               : amqp09::delivery_mode_persistent});
  amqp09::write_content(content_, Connection::channel, properties.view(), payload.blank(),
                        frame_size_max);
  stamp_offset_ = amqp09::header_frame_size(properties.view()) + amqp09::frame_header_size;
}

}  // namespace koine::bench
