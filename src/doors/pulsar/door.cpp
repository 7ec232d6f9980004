#include "doors/pulsar/door.h"

#include "base/log/log.h"
#include "base/version.h"
#include "doors/pulsar/consuming.h"
#include "doors/pulsar/lookups.h"
#include "doors/pulsar/producing.h"

namespace koine::pulsar {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t strangers_frame_size_max = 64 * kibibyte;
constexpr std::size_t effort_per_command = 512;
/// The first command of transactions, and the first after them.
constexpr std::uint32_t first_transaction_type = 50;
constexpr std::uint32_t first_watcher_type = 64;

ByteView ping_frame() {
  static const Buffer frame = [] {
    Buffer out;
    FrameWriter().write(out, Ping());
    return out;
  }();
  return frame.view();
}

struct Session {
  explicit Session(std::unique_ptr<Client> its_client) : client(std::move(its_client)) {}

  std::unique_ptr<Client> client;
  Producing producing{*client};
  Consuming consuming{*client};
};

class PulsarDoor final : public Door {
 public:
  PulsarDoor(Gate& gate, Link& link, Commons& commons)
      : gate_(gate), link_(link), commons_(commons) {}

  Progress receive(ByteView input) override {
    if (session_) session_->client->effort = 0;
    const Progress progress = serve_frames(input);
    commons_.unpacker.trim();
    return progress;
  }

  void on_wake() override {
    if (!session_) return;
    session_->producing.follow_changes();
    session_->consuming.follow_changes();
  }

  // The protocol has no goodbye.
  void on_shutdown() override {}

 private:
  Progress serve_frames(ByteView input) {
    for (ByteView rest = input;;) {
      const std::size_t consumed = input.size() - rest.size();
      if (rest.size() < 4) return {consumed};
      const std::size_t size = load_big_endian<std::uint32_t>(rest.data());
      const std::size_t size_max =
          session_ ? message_size_max + frame_padding : strangers_frame_size_max;
      if (size > size_max)
        return close(input, fmt::format("it announced a frame of {} bytes, and the limit is {}",
                                        size, size_max));
      if (rest.size() - 4 < size) return {consumed};
      if (session_ && session_->client->effort >= Client::effort_per_turn) {
        link_.wake();
        return {consumed, true};
      }
      const std::optional<Frame> frame = parse_frame(rest.substr(4, size));
      if (!frame) return close(input, "a frame is malformed");
      if (const Handled<> outcome = session_ ? serve_frame(*frame) : connect(*frame); !outcome) {
        return outcome.error().is_stall ? Progress{consumed, true}
                                        : close(input, outcome.error().message);
      }
      rest.remove_prefix(4 + size);
    }
  }

  Handled<> connect(const Frame& frame) {
    Connect command;
    if (frame.type != Connect::type || !decode(frame.command, command))
      return not_allowed("the first command must be CONNECT");
    const Handled<Principal> principal =
        identify(gate_, link_, login_, command.auth_method, command.auth_data);
    auto client = principal ? admit(gate_, link_, commons_, *principal) : principal.error();
    if (!client) {
      const Refusal& refusal = client.error();
      if (!refusal.is_stall)
        commons_.frames.write(link_.out(), RequestError{UINT64_MAX, refusal.code, refusal.message});
      return refusal;
    }
    session_ = std::make_unique<Session>(std::move(*client));
    Client& admitted = *session_->client;
    admitted.handle->set_client_name(command.client_version);
    admitted.gives_up_only_on_checksums = command.client_version.starts_with("Pulsar-CPP");
    admitted.write(Connected{fmt::format("Koine {}", version()),
                             std::min(command.version, protocol_version),
                             static_cast<std::int32_t>(admitted.chunk_size())});
    link_.establish({.send_interval = 30s, .beat = ping_frame(), .silence_max = 90s});
    return {};
  }

  /// Fails only by stalling, or if the connection must close.
  Handled<> serve_frame(const Frame& frame) {
    Client& client = *session_->client;
    client.effort += effort_per_command;
    const auto producing = [&](const auto& command) { return session_->producing.serve(command); };
    const auto consuming = [&](const auto& command) { return session_->consuming.serve(command); };
    const auto asking = [&](const auto& command) { return serve(client, command); };
    switch (frame.type) {
      case Send::type:
        return run<Send>(
            frame, [&](const Send& send) { return session_->producing.serve(send, frame.rest); });
      case OpenProducer::type: return request<OpenProducer>(frame, producing);
      case CloseProducer::type: return request<CloseProducer>(frame, producing);
      case Flow::type: return run<Flow>(frame, consuming);
      case Ack::type: return run<Ack>(frame, consuming);
      case Redeliver::type: return run<Redeliver>(frame, consuming);
      case Subscribe::type: return request<Subscribe>(frame, consuming);
      case Unsubscribe::type: return request<Unsubscribe>(frame, consuming);
      case CloseConsumer::type: return request<CloseConsumer>(frame, consuming);
      case Seek::type: return request<Seek>(frame, consuming);
      case AskLastId::type: return request<AskLastId>(frame, consuming);
      case AskConsumerStats::type: return request<AskConsumerStats>(frame, consuming);
      case AskPartitions::type: return request<AskPartitions>(frame, asking);
      case Lookup::type: return request<Lookup>(frame, asking);
      case AskTopics::type: return request<AskTopics>(frame, asking);
      case AskSchema::type: return request<AskSchema>(frame, asking);
      case AddSchema::type: return request<AddSchema>(frame, asking);
      case Ping::type: return run<Ping>(frame, [&](Ping) { client.write(Pong()); });
      case Pong::type: return {};
      default: break;
    }
    if (frame.type < first_transaction_type)
      return not_allowed(fmt::format("command {} is not one that a client sends", frame.type));
    return request<Unsupported>(frame, [&](Unsupported) -> Handled<> {
      return frame.type < first_watcher_type ? no_transactions()
                                             : not_allowed("Koine does not support this command.");
    });
  }

  template <typename Command, typename Handler>
  static Handled<> run(const Frame& frame, Handler handler) {
    Command command;
    if (!decode(frame.command, command))
      return not_allowed(fmt::format("command {} is malformed", frame.type));
    if constexpr (std::is_void_v<decltype(handler(command))>) {
      handler(command);
      return {};
    } else {
      return handler(command);
    }
  }

  /// For a command whose refusal is answered, and leaves the connection open.
  template <typename Command, typename Handler>
  Handled<> request(const Frame& frame, Handler handler) {
    Client& client = *session_->client;
    return run<Command>(frame, [&](const Command& command) -> Handled<> {
      constexpr std::size_t effort_per_request = 8 * kibibyte;
      const std::size_t unsent = link_.unsent_size();
      Handled<> outcome = handler(command);
      client.effort += effort_per_request + (link_.unsent_size() - unsent);
      if (!outcome && outcome.error().is_stall) return outcome;
      client.search.reset();
      if (!outcome)
        client.write(
            RequestError{command.request_id, outcome.error().code, outcome.error().message});
      return {};
    });
  }

  Progress close(ByteView input, std::string_view reason) {
    link_.log_end(reason);
    session_.reset();
    link_.close();
    return {input.size()};
  }

  Gate& gate_;
  Link& link_;
  Commons& commons_;
  Login login_{link_};
  std::unique_ptr<Session> session_;
};

}  // namespace

std::unique_ptr<Door> open_door(Gate& gate, Link& link, Commons& commons) {
  return std::make_unique<PulsarDoor>(gate, link, commons);
}

}  // namespace koine::pulsar
