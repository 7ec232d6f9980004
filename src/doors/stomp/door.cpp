#include "doors/stomp/door.h"

#include "base/log/log.h"
#include "doors/stomp/session.h"
#include "wire/stomp/writer.h"

namespace koine::stomp {
namespace {

class StompDoor final : public Door {
 public:
  StompDoor(Gate& gate, Link& link) : gate_(gate), link_(link) {}

  Progress receive(ByteView input) override {
    ByteView rest = input;
    while (!is_closed_) {
      rest.remove_prefix(gap_size(rest));
      const Parser::Outcome parsed = parser_.parse(rest);
      if (std::holds_alternative<NeedMore>(parsed)) return {input.size() - rest.size()};
      if (const auto* malformed = std::get_if<Malformed>(&parsed)) {
        refuse(to_refusal(malformed->flaw, gate_.limits().message_size), malformed->receipt);
        break;
      }
      const auto& frame = std::get<Frame>(parsed);
      if (const Handled outcome = session_ ? serve(frame) : log_in(frame); !outcome) {
        if (outcome.error().is_stall) return {input.size() - rest.size(), true};
        refuse(outcome.error(), frame.find("receipt"));
      }
      rest.remove_prefix(frame.size);
      parser_.next_frame();
    }
    return {input.size()};
  }

  void on_wake() override {
    if (const Feed* feed = session_ ? session_->feeds.cancelled() : nullptr) {
      refuse({"the subscription to " + in_quotes(feed->spec().destination) +
              " has ended, because its queue was deleted"});
    }
  }

  void on_shutdown() override {
    if (!is_closed_) close_with_error("the broker is shutting down", std::nullopt);
  }

 private:
  Handled log_in(const Frame& frame) {
    if (frame.command != Command::Connect && frame.command != Command::Stomp) {
      return Refusal{"the first frame must be CONNECT or STOMP"};
    }
    auto session = connect(gate_, link_, login_, frame);
    KOINE_TRY(session);
    session_ = std::move(*session);
    parser_.configure(session_->outlet.version(), gate_.limits().message_size);
    return {};
  }

  Handled serve(const Frame& frame) {
    KOINE_TRY(carry_out(frame));
    if (const auto receipt = frame.find("receipt")) session_->outlet.send_receipt(*receipt);
    if (frame.command == Command::Disconnect) close();
    return {};
  }

  Handled carry_out(const Frame& frame) {
    switch (frame.command) {
      case Command::Connect:
      case Command::Stomp: return Refusal{"already connected"};
      case Command::Send: return send(*session_, frame);
      case Command::Subscribe: return subscribe(*session_, frame);
      case Command::Unsubscribe: return unsubscribe(*session_, frame);
      case Command::Ack:
      case Command::Nack: return acknowledge(*session_, frame);
      case Command::Begin: return begin_transaction(*session_, frame);
      case Command::Commit: return commit_transaction(*session_, frame);
      case Command::Abort: return abort_transaction(*session_, frame);
      case Command::Disconnect: return {};
      // The parser of a client's frames gives none of these.
      case Command::Connected:
      case Command::Message:
      case Command::Receipt:
      case Command::Error: break;
    }
    KOINE_UNREACHABLE();
  }

  void refuse(const Refusal& refusal, std::optional<std::string_view> receipt = std::nullopt) {
    link_.log_end(refusal.message);
    close_with_error(refusal.message, receipt);
  }

  void close_with_error(std::string_view message, std::optional<std::string_view> receipt) {
    FrameWriter frame(link_.out(), session_ ? session_->outlet.version() : Version::V10, "ERROR");
    frame.add("message", message);
    if (receipt) frame.add("receipt-id", *receipt);
    if (!session_) frame.add("version", supported_versions);
    frame.add("content-type", "text/plain");
    frame.finish_sized(message);
    close();
  }

  /// The session ends at once, so that no delivery follows the last frame.
  void close() {
    is_closed_ = true;
    session_.reset();
    link_.close();
  }

  Gate& gate_;
  Link& link_;
  Login login_{link_};
  Parser parser_;
  std::unique_ptr<Session> session_;
  bool is_closed_ = false;
};

}  // namespace

std::unique_ptr<Door> open_door(Gate& gate, Link& link) {
  return std::make_unique<StompDoor>(gate, link);
}

}  // namespace koine::stomp
