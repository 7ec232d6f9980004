#include "base/text.h"
#include "sdk/stomp/open.h"
#include "sdk/stomp/parcels.h"
#include "sdk/stomp/receiver.h"

namespace koine::sdk {
namespace {

constexpr std::int64_t heartbeat_seconds_usual = 30;
constexpr std::int64_t heartbeat_seconds_max = 3600;
/// What is sent before the receipts are read. They must fit in the socket meanwhile.
constexpr std::size_t pipeline_count_max = 1024;
constexpr std::size_t pipeline_bytes_max = mebibyte;

class StompTransport final : public Transport {
 public:
  StompTransport(Url url, Millis heartbeat) : url_(std::move(url)), receiver_(url_, heartbeat) {}

  ~StompTransport() override { close_sender(); }

  /// Nobody tends an idle producer, so its connection promises no heartbeats.
  Outcome<void> open_sender() {
    Outcome<std::unique_ptr<StompSession>> session = StompSession::open(url_, {});
    KOINE_TRY(session);
    sender_ = std::move(*session);
    server_ = sender_->server();
    return {};
  }

  Traits traits() const override {
    return {.binding = Binding::Stomp, .can_back_off = server_ != StompServer::RabbitMq};
  }

  Outcome<void> send_checked(std::string_view queue, std::span<const Parcel> parcels) override {
    const Outcome<std::string> destination = destination_of(queue);
    KOINE_TRY(destination);
    for (const Parcel& parcel : parcels) {
      if (parcel.delay > Millis::zero() && !traits().can_back_off)
        return unsupported("RabbitMQ cannot delay a message that is sent over STOMP");
    }
    // An ERROR has closed it, or Artemis has, after a minute of silence.
    if (!sender_ || sender_->is_broken() || !sender_->tend()) KOINE_TRY(open_sender());
    has_sent_ = true;
    for (const Parcel& parcel : parcels) {
      stomp::FrameWriter frame = sender_->request("SEND");
      frame.add("destination", *destination);
      finish_stomp_send(frame, parcel, server_, url_.user);
      if (sender_->awaited_count() >= pipeline_count_max ||
          sender_->unsent_size() >= pipeline_bytes_max) {
        KOINE_TRY(sender_->confirm());
        KOINE_TRY(keep_alive());
      }
    }
    return sender_->confirm();
  }

  Outcome<std::optional<Delivery>> receive(std::string_view queue, Millis wait,
                                           std::size_t window) override {
    const Outcome<std::string> destination = destination_of(queue);
    KOINE_TRY(destination);
    // A worker whose jobs succeed never needs it.
    if (!has_sent_) close_sender();
    return receiver_.receive(*destination, wait, window);
  }

  Outcome<void> stop_receiving() override { return receiver_.stop(); }

  Outcome<void> acknowledge(std::span<const Delivery> deliveries) override {
    return receiver_.acknowledge(deliveries);
  }

  Outcome<void> give_back(const Delivery& delivery) override {
    return receiver_.give_back(delivery);
  }

  Outcome<void> retry(std::string_view queue, const Delivery& delivery,
                      const Parcel& next) override {
    Parcel parcel = next;
    if (!traits().can_back_off) parcel.delay = {};
    return dead_letter(queue, delivery, parcel);
  }

  Outcome<void> dead_letter(std::string_view queue, const Delivery& delivery,
                            const Parcel& record) override {
    return receiver_.holds(delivery) ? replace(delivery, queue, record) : expired();
  }

  Outcome<void> keep_alive() override { return receiver_.keep_alive(); }

 private:
  Outcome<std::string> destination_of(std::string_view queue) const {
    // To RabbitMQ a bare name is no destination.
    const bool needs_prefix = server_ == StompServer::RabbitMq && !queue.starts_with('/');
    std::string destination = url_.text("prefix", needs_prefix ? "/queue/" : "").append(queue);
    if (destination.find('\0') != std::string::npos)
      return refused("STOMP cannot name the queue {}", in_quotes(destination));
    return destination;
  }

  void close_sender() {
    // Every send has had its own receipt, so a failure here loses nothing.
    if (sender_ && !sender_->is_broken()) std::ignore = sender_->disconnect();
    sender_.reset();
  }

  Url url_;
  StompServer server_ = StompServer::Other;
  std::unique_ptr<StompSession> sender_;
  bool has_sent_ = false;
  StompReceiver receiver_;
};

}  // namespace

Outcome<std::unique_ptr<Transport>> open_stomp(const Url& url) {
  KOINE_TRY(url.allow_options({"prefix", "heartbeat"}));
  const auto seconds = url.number("heartbeat", heartbeat_seconds_max);
  KOINE_TRY(seconds);
  auto transport = std::make_unique<StompTransport>(
      url, std::chrono::seconds(seconds->value_or(heartbeat_seconds_usual)));
  KOINE_TRY(transport->open_sender());
  return transport;
}

}  // namespace koine::sdk
