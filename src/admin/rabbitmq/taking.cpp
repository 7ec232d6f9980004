#include "admin/calls/json.h"
#include "admin/rabbitmq/handlers.h"
#include "admin/rabbitmq/properties.h"
#include "base/base64.h"
#include "base/text.h"
#include "base/utf8.h"
#include "doors/amqp09/outgoing.h"

namespace koine::admin::rabbitmq {
namespace {

// An answer that has reached either of these takes no more.
constexpr std::size_t taken_count_max = 10'000;
constexpr std::size_t taken_size_max = 64 * mebibyte;

/// The messages of one `get`. They are held until the last is taken, so that none comes twice.
class Basket final : public Sink {
 public:
  Basket() = default;
  Basket(const Basket&) = delete;
  Basket& operator=(const Basket&) = delete;
  ~Basket() override { settle_all(Settlement::Release); }

  Handled<> begin(const Call& call, HostHandle& handle) {
    if (handle_ != nullptr) return {};
    const Body body(call);
    // Only a rejection counts against a message.
    constexpr std::array settlements{Settlement::Release, Settlement::Accept, Settlement::Fail,
                                     Settlement::Reject};
    settlement_ =
        settlements.at(body.choice("ackmode", {"ack_requeue_true", "ack_requeue_false",
                                               "reject_requeue_true", "reject_requeue_false"}));
    prefers_text_ = body.choice("encoding", {"auto", "base64"}) == 0;
    if (body->find("count") == nullptr) body->fail("count", "is missing");
    count_max_ = std::min(body.count("count").value_or(0), taken_count_max);
    payload_size_max_ = body.count("truncate").value_or(SIZE_MAX);
    KOINE_TRY(body.check());
    handle_ = &handle;
    spec_.taker = handle.new_taker();
    return {};
  }

  /// False once there is no more to take.
  Answer<bool> take_one(const std::string& queue) {
    KOINE_TRY(handle_->check_read(queue));
    const Answer<QueueInfo> info = handle_->peek_queue(queue);
    KOINE_TRY(info);
    if (leases_.size() == count_max_ || text_.size() >= taken_size_max) return false;
    left_count_ = std::max<std::uint64_t>(info->ready_count, 1) - 1;
    return handle_->pull(queue, spec_, *this);
  }

  Reply finish() {
    settle_all(settlement_);
    handle_->hold_for_settlements();
    return json_text_reply(std::move(text_) + ']');
  }

 private:
  bool is_ready() override { return true; }
  void on_cancelled() override {}

  bool deliver(const Delivery& delivery) override {
    const amqp09::Content content = content_.content_of(delivery, *handle_);
    const ByteView payload = content.body.substr(0, payload_size_max_);
    const bool is_text = prefers_text_ && is_utf8(payload);
    if (!leases_.empty()) text_ += ',';
    text_ += dumped({{"payload_bytes", content.body.size()},
                     {"redelivered", delivery.redelivered},
                     {"exchange", delivery.message.exchange},
                     {"routing_key", delivery.message.routing_key},
                     {"message_count", left_count_},
                     {"properties", properties_shape(content.head)},
                     {"payload", is_text ? std::string(payload) : encode_base64(payload)},
                     {"payload_encoding", is_text ? "string" : "base64"}});
    leases_.push_back(delivery.lease);
    return true;
  }

  void settle_all(Settlement settlement) {
    for (const LeaseToken& lease : std::exchange(leases_, {}))
      std::ignore = handle_->settle(lease, settlement);
  }

  HostHandle* handle_ = nullptr;
  TakeSpec spec_;
  Settlement settlement_ = Settlement::Release;
  bool prefers_text_ = true;
  std::size_t count_max_ = 0;
  std::size_t payload_size_max_ = 0;
  std::uint64_t left_count_ = 0;
  amqp09::ContentMaker content_;
  std::vector<LeaseToken> leases_;
  std::string text_ = "[";
};

}  // namespace

Outcome take_messages(Call& call) {
  const Handled<Visit*> visit = call.visit(call.part(0));
  KOINE_TRY(visit);
  const std::string& queue = call.part(1);
  auto& basket = call.state<Basket>();
  KOINE_TRY(basket.begin(call, *(*visit)->handle));
  while (!call.is_slice_over()) {
    const Answer<bool> took = basket.take_one(queue);
    if (!took && took.error() == Error::GroupNotFound)
      return bad_request("{} is a stream or a topic. Look inside with /api/v1.", in_quotes(queue));
    KOINE_TRY(handled(took, **visit, queue));
    if (!*took) return basket.finish();
  }
  return call.pause();
}

}  // namespace koine::admin::rabbitmq
