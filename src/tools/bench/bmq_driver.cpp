#include <random>

#include "base/ambient.h"
#include "tools/bench/driver.h"
#include "tools/bench/framed_link.h"
#include "wire/bmq/control_codec.h"
#include "wire/bmq/data.h"
#include "wire/bmq/receipts.h"

namespace koine::bench {
namespace {

/// Has one queue, whose id is 0, in the domain that every door shares.
class BmqLink final : public FramedLink<bmq::Event> {
 public:
  using FramedLink::FramedLink;

  Result<void> log_in(const Url&) {
    const Duration since_epoch = std::chrono::system_clock::now().time_since_epoch();
    bmq::write_negotiation(
        output_, bmq::Encoding::Ber,
        bmq::ClientIdentity{.process_name = "koine bench",
                            .features = std::string(bmq::all_features),
                            .guid_info = {guids_.client_id(), since_epoch.count()}});
    const Result<bmq::Event> event = await();
    KOINE_TRY(event);
    const std::optional<bmq::Negotiation> answer = bmq::parse_negotiation(*event);
    const auto* const response = answer ? std::get_if<bmq::BrokerResponse>(&*answer) : nullptr;
    if (response == nullptr) return unreadable(Protocol::Bmq);
    if (response->result.category == bmq::Category::Success) return {};
    return broker_error(response->result.message);
  }

  void send(bmq::Control::Body request) {
    bmq::write_control(output_, bmq::Encoding::Ber, {++request_id_, std::move(request)});
  }

  Result<void> call(bmq::Control::Body request) {
    send(std::move(request));
    const Result<bmq::Event> event = await();
    KOINE_TRY(event);
    return check_answer(*event);
  }

  static Result<void> check_answer(const bmq::Event& event) {
    if (event.type == bmq::EventType::Push) {
      return Failure{"stray message: a delivery that this run did not expect"};
    }
    if (event.type == bmq::EventType::Ack) return Failure{"nack: the broker refused a publish"};
    const std::optional<bmq::Control> answer = bmq::parse_control(event);
    if (!answer) return unreadable(Protocol::Bmq);
    const auto* const status = std::get_if<bmq::Status>(&answer->body);
    if (status != nullptr) return broker_error(status->message);
    return {};
  }

  Result<void> open_queue(std::string_view queue, std::uint32_t flags) {
    const bool reads = flags == bmq::open_flag::read;
    return call(bmq::OpenQueue{{.uri = fmt::format("bmq://koine/{}", queue),
                                .flags = flags,
                                .read_count = reads ? 1 : 0,
                                .write_count = reads ? 0 : 1}});
  }

  Result<void> close() { return call(bmq::Disconnect{}); }
  [[nodiscard]] bmq::Guid next_guid(Instant now) { return guids_.next(now - opened_at_); }

 private:
  static std::uint64_t random_id() {
    std::random_device source;
    return std::uniform_int_distribution<std::uint64_t>()(source);
  }

  Taken take() override {
    while (true) {
      const auto parsed = bmq::parse_event(input_.view());
      if (std::holds_alternative<bmq::NeedMore>(parsed)) return std::nullopt;
      const auto* const event = std::get_if<bmq::Event>(&parsed);
      if (event == nullptr) return unreadable(Protocol::Bmq);
      input_.consume(event->size);
      if (event->type != bmq::EventType::HeartbeatRequest) return *event;
      output_.append(bmq::heartbeat_response);
    }
  }

  bmq::GuidGenerator guids_{random_id()};
  Instant opened_at_ = instant_now();
  std::int32_t request_id_ = 0;
};

/// Puts a batch in one event. The acknowledgements of a queue come in order.
class BmqPublisher final : public PublisherOver<BmqLink> {
 public:
  using PublisherOver::PublisherOver;

  Result<void> prepare() override {
    return connection().open_queue(
        context_.queue(), bmq::open_flag::write | (wants_confirms() ? bmq::open_flag::ack : 0));
  }

  Result<void> on_readable() override {
    return connection().read(
        [this](const bmq::Event& event, Instant now) { return on_event(event, now); });
  }

  Result<void> close() override { return connection().close(); }

 private:
  void write_batch() override {
    Buffer& output = link().output();
    const Instant now = instant_now();
    bmq::write_event(output, bmq::EventType::Put, [&] {
      while (has_next(output.size())) {
        bmq::write_put(output, {.guid = connection().next_guid(now),
                                .wants_ack = wants_confirms(),
                                .payload = next_body()});
      }
    });
  }

  Result<void> on_event(const bmq::Event& event, Instant now) {
    if (event.type != bmq::EventType::Ack || !wants_confirms()) return BmqLink::check_answer(event);
    std::optional<std::uint64_t> refused_tag;
    const bool is_whole = bmq::for_each_entry(event.body, [&](ByteView entry) {
      ++answered_;
      if (!refused_tag && bmq::parse_ack(entry).status != bmq::AckStatus::Success)
        refused_tag = answered_;
    });
    if (!is_whole) return unreadable(Protocol::Bmq);
    return refused_tag ? refused(*refused_tag) : confirm(answered_, true, now);
  }

  std::uint64_t answered_ = 0;
};

/// Confirms each message by its GUID, up to `ack_every` in one event.
class BmqConsumer final : public ConsumerOver<BmqLink> {
 public:
  using ConsumerOver::ConsumerOver;

  Result<void> prepare() override {
    KOINE_TRY(connection().open_queue(context_.queue(), bmq::open_flag::read));
    const bmq::ConsumerInfo limits{.max_unconfirmed_messages = full_credit(),
                                   .max_unconfirmed_bytes = INT64_MAX,
                                   .priority = 0,
                                   .priority_count = 1};
    const bmq::ConfigureStream request{
        .stream = {.subscriptions = {{.id = 1, .consumers = {limits}}}}};
    if (context_.options.publishes()) return connection().call(request);
    connection().send(request);
    return {};
  }

  Result<void> on_readable() override {
    KOINE_TRY(connection().read(
        [this](const bmq::Event& event, Instant now) { return on_event(event, now); }));
    acknowledge();
    return {};
  }

  Result<void> close() override { return connection().close(); }

 private:
  Result<void> on_event(const bmq::Event& event, Instant now) {
    if (event.type != bmq::EventType::Push) return BmqLink::check_answer(event);
    for (ByteView rest = event.body; !rest.empty();) {
      const std::optional<bmq::DataMessage> push = bmq::parse_push(rest);
      if (!push) return unreadable(Protocol::Bmq);
      rest.remove_prefix(push->size);
      const auto content = bmq::unpack(*push, decompressor_, body_size_max);
      KOINE_TRY(check(content ? content->payload : ByteView(), now));
      confirms_.push_back({.guid = push->guid});
      if (confirms_.size() == context_.options.ack_every) acknowledge();
    }
    return {};
  }

  void acknowledge() {
    if (!confirms_.empty()) bmq::write_confirms(link().output(), confirms_);
    confirms_.clear();
  }

  Decompressor decompressor_;
  std::vector<bmq::Confirm> confirms_;
};

class BmqDriver final : public Driver {
 public:
  using Driver::Driver;

  Result<std::unique_ptr<Publisher>> open_publisher(std::uint32_t index) override {
    return prepared<BmqPublisher>(connect(), index);
  }

  Result<std::unique_ptr<Consumer>> open_consumer(std::uint32_t index) override {
    return prepared<BmqConsumer>(connect(), index);
  }

 private:
  Result<BmqLink> connect() { return open_link<BmqLink>(url_, context_.options.timeout()); }
};

}  // namespace

std::unique_ptr<Driver> make_bmq_driver(const Url& url, Context& context) {
  return std::make_unique<BmqDriver>(url, context);
}

}  // namespace koine::bench
