#include "doors/bmq/door.h"

#include "base/log/log.h"
#include "doors/bmq/open_queues.h"
#include "doors/bmq/poster.h"
#include "doors/bmq/splitter.h"
#include "wire/bmq/control_codec.h"

namespace koine::bmq {
namespace {

class BmqDoor final : public Door {
 public:
  BmqDoor(Gate& gate, Link& link, Commons& commons)
      : gate_(gate), link_(link), commons_(commons), splitter_(gate.limits().message_size) {}

  Progress receive(ByteView input) override {
    const Progress progress = serve_all(input);
    if (session_) {
      poster_->end_turn();
      session_->outlet.flush_acks();
      session_->outlet.note_input();
    }
    return progress;
  }

  void on_wake() override {
    if (!session_ || !session_->has_lost_a_queue) return;
    // The protocol has no word for this, but clients connect and open their queues again.
    log::info("closing {}: a queue that it reads was deleted", link_.peer());
    close(Settlement::Release);
  }

  void on_shutdown() override { close(Settlement::Release); }

 private:
  Progress serve_all(ByteView input) {
    ByteView rest = input;
    while (link_.stage() != Link::Stage::Closed) {
      const std::size_t consumed = input.size() - rest.size();
      if (has_said_goodbye_) break;
      Splitter ahead = splitter_;
      const Splitter::Piece piece = ahead.take(rest);
      if (std::holds_alternative<NeedMore>(piece)) return {consumed};
      if (!(session_ ? serve(piece) : greet(piece))) return {consumed, true};
      splitter_ = ahead;
    }
    return {input.size()};
  }

  // These give false if the piece must wait.

  bool greet(const Splitter::Piece& piece) {
    if (const auto* malformed = std::get_if<Malformed>(&piece)) return drop(malformed->reason);
    const auto* event = std::get_if<Event>(&piece);
    auto session = negotiate(gate_, link_, commons_, event != nullptr ? *event : Event{});
    if (!session) return drop(session.error().message);
    session_ = std::move(*session);
    queues_.emplace(*session_);
    poster_.emplace(*session_, gate_.limits().message_size);
    return true;
  }

  bool serve(const Splitter::Piece& piece) {
    if (const auto* put = std::get_if<DataMessage>(&piece)) {
      return poster_->post(*put, queues_->find_writable(put->queue_id));
    }
    if (const auto* event = std::get_if<Event>(&piece)) return serve_event(*event);
    if (const auto* malformed = std::get_if<Malformed>(&piece)) return drop(malformed->reason);
    if (const auto* confirm = std::get_if<Confirm>(&piece)) queues_->confirm(*confirm);
    if (const auto* put = std::get_if<Splitter::OversizedPut>(&piece)) {
      poster_->refuse_as_too_large(*put);
    }
    return true;
  }

  bool serve_event(const Event& event) {
    // In order with deliveries, so that the shell can use it as a barrier.
    if (event.type == EventType::HeartbeatRequest) link_.out().append(heartbeat_response);
    if (event.type != EventType::Control) return true;
    const std::optional<Control> request = parse_control(event);
    if (!request) return drop("a control message cannot be read");
    const Handled<Control::Body> reply = carry_out(request->body);
    if (reply) {
      session_->outlet.reply({request->request_id, *reply});
      return true;
    }
    const auto& [category, message, is_stall] = reply.error();
    if (is_stall) return false;
    log::info("refused a request of {}: {}", link_.peer(), message);
    session_->outlet.reply({request->request_id, Status{category, -1, message}});
    return true;
  }

  Handled<Control::Body> carry_out(const Control::Body& body) {
    return std::visit(
        [this]<typename Request>(const Request& request) -> Handled<Control::Body> {
          if constexpr (std::same_as<Request, Disconnect>) {
            return disconnect();
          } else if constexpr (requires(OpenQueues& queues) { queues.serve(request); }) {
            return queues_->serve(request);
          } else {
            return Refusal{Category::NotSupported, "Koine does not serve this request"};
          }
        },
        body);
  }

  /// The client closes the socket. If the broker did, the client could take that for a failure.
  Control::Body disconnect() {
    queues_->close_all(Settlement::Release);
    session_->handle->hold_for_settlements();
    has_said_goodbye_ = true;
    link_.close_soon();
    return DisconnectResponse{};
  }

  bool drop(std::string_view reason) {
    link_.log_end(reason);
    close(Settlement::Fail);
    return true;
  }

  void close(Settlement settlement) {
    if (queues_) queues_->close_all(settlement);
    link_.close();
  }

  Gate& gate_;
  Link& link_;
  Commons& commons_;
  Splitter splitter_;
  /// All three are there once the client has been greeted.
  std::unique_ptr<Session> session_;
  std::optional<OpenQueues> queues_;
  std::optional<Poster> poster_;
  bool has_said_goodbye_ = false;
};

}  // namespace

std::unique_ptr<Door> open_door(Gate& gate, Link& link, Commons& commons) {
  return std::make_unique<BmqDoor>(gate, link, commons);
}

}  // namespace koine::bmq
