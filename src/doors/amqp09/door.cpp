#include "doors/amqp09/door.h"

#include "doors/amqp09/connection.h"

namespace koine::amqp09 {

std::unique_ptr<Door> open_door(Gate& gate, Link& link) {
  return std::make_unique<Connection>(gate, link);
}

std::vector<std::pair<std::string, ExchangeSpec>> builtin_exchanges() {
  return {{"amq.direct", {.type = ExchangeType::Direct}},
          {"amq.fanout", {.type = ExchangeType::Fanout}},
          {"amq.topic", {.type = ExchangeType::Topic}},
          {"amq.headers", {.type = ExchangeType::Headers}},
          {"amq.match", {.type = ExchangeType::Headers}},
          {"amq.regexp", {.type = ExchangeType::Pattern}},
          {"amq.rabbitmq.trace", {.type = ExchangeType::Topic, .internal = true}}};
}

}  // namespace koine::amqp09
