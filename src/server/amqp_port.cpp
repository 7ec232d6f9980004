#include "server/amqp_port.h"

#include "base/log/log.h"
#include "doors/amqp09/door.h"

namespace koine {
namespace {

class AmqpPort final : public Door {
 public:
  AmqpPort(Gate& gate, Link& link, amqp10::Commons& commons)
      : gate_(gate), link_(link), commons_(commons) {}

  Progress receive(ByteView input) override {
    if (door_) return door_->receive(input);
    constexpr ByteView core_greeting = "ARTEMIS";
    constexpr ByteView amqp_greeting = "AMQP";
    constexpr std::size_t header_size = 8;
    if (input.starts_with(core_greeting)) {
      log::warning(
          "closing {}: Artemis's CORE protocol is not supported; use an AMQP JMS client, "
          "such as Qpid JMS",
          link_.peer());
      link_.close();
      return {input.size()};
    }
    const bool may_be_amqp = amqp_greeting.starts_with(input.substr(0, amqp_greeting.size()));
    if (input.size() < header_size && (may_be_amqp || core_greeting.starts_with(input))) return {};
    door_ = amqp10::is_own_header(input.substr(0, header_size))
                ? amqp10::open_door(gate_, link_, commons_)
                : amqp09::open_door(gate_, link_);
    return door_->receive(input);
  }

  void on_wake() override {
    if (door_) door_->on_wake();
  }

  void on_shutdown() override {
    if (door_) door_->on_shutdown();
  }

 private:
  Gate& gate_;
  Link& link_;
  amqp10::Commons& commons_;
  std::unique_ptr<Door> door_;
};

}  // namespace

std::unique_ptr<Door> open_amqp_port(Gate& gate, Link& link, DoorCommons& commons) {
  return std::make_unique<AmqpPort>(gate, link, commons.amqp10);
}

}  // namespace koine
