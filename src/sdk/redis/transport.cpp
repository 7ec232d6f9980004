#include "sdk/redis/transport.h"

#include <thread>

#include "sdk/redis/open.h"
#include "sdk/transport/ambient.h"

namespace koine::sdk {
namespace redis {
namespace {

/// Redis may round less than this down to zero, which means for ever.
constexpr Millis block_min{10};
constexpr Millis poll_pause{100};

Reservation& reservation_of(const Delivery& delivery) {
  return *std::any_cast<const std::shared_ptr<Reservation>&>(delivery.receipt);
}

}  // namespace

Outcome<std::unique_ptr<RedisTransport>> RedisTransport::open(const Url& url, Clock clock) {
  const Outcome<Settings> settings = read_settings(url);
  KOINE_TRY(settings);
  Outcome<Client> client = Client::open(url);
  KOINE_TRY(client);
  return std::make_unique<RedisTransport>(std::move(*client), make_layout(*settings),
                                          std::move(clock));
}

RedisTransport::RedisTransport(Client client, std::unique_ptr<Layout> layout, Clock clock)
    : client_(std::move(client)), layout_(std::move(layout)), clock_(std::move(clock)) {}

Outcome<void> RedisTransport::send_checked(std::string_view queue,
                                           std::span<const Parcel> parcels) {
  std::vector<Command> commands;
  for (const Parcel& parcel : parcels) {
    Outcome<Command> command = layout_->push(queue, parcel, clock_());
    KOINE_TRY(command);
    commands.push_back(std::move(*command));
  }
  KOINE_TRY(client_.call_all(commands));
  return {};
}

Outcome<std::optional<Delivery>> RedisTransport::receive(std::string_view queue, Millis wait,
                                                         std::size_t window) {
  const Instant deadline = instant_now() + wait;
  for (;;) {
    const WallTime now = clock_();
    auto answers =
        client_.call_all(std::array{layout_->recover(queue, now), layout_->reserve(queue, now)});
    KOINE_TRY(answers);
    if (std::vector<std::string>& texts = answers->back().texts; !texts.empty())
      return hold(queue, layout_->read_reserved(std::move(texts)), window);
    if (instant_now() >= deadline) return std::nullopt;
    const Outcome<bool> is_woken = await(queue, deadline);
    KOINE_TRY(is_woken);
    if (!*is_woken && instant_now() >= deadline) return std::nullopt;
  }
}

Outcome<bool> RedisTransport::await(std::string_view queue, Instant deadline) {
  using std::chrono::seconds;
  // Nothing announces what falls due, which it does at a whole second.
  const Millis to_next_score = seconds(1) - clock_().time_since_epoch() % seconds(1);
  const Millis wait = std::max(std::min(time_until(deadline), to_next_score), block_min);
  const Outcome<Answer> answer = client_.call(
      layout_->await(queue, fmt::format("{:.3f}", std::chrono::duration<double>(wait).count())),
      wait);
  if (answer) return !answer->texts.empty();
  if (answer.error().kind == Fault::Kind::Lost) return answer.error();
  // A server that is full refuses to block on a move, and can still be polled.
  std::this_thread::sleep_for(std::min(wait, poll_pause));
  return true;
}

Delivery RedisTransport::hold(std::string_view queue, Reserved reserved, std::size_t window) {
  if (held_.size() >= window)
    std::erase_if(held_, [](const auto& entry) { return entry.second.expired(); });
  if (held_.size() >= window) held_.clear();
  std::weak_ptr<Reservation>& known = held_[std::hash<std::string>()(reserved.member)];
  std::shared_ptr<Reservation> reservation = known.lock();
  if (reservation && reservation->holder_count > 0 && reservation->member == reserved.member) {
    ++reservation->holder_count;
  } else {
    known = reservation = std::make_shared<Reservation>(
        Reservation{.queue = std::string(queue), .member = std::move(reserved.member)});
  }
  reserved.delivery.receipt = std::move(reservation);
  return std::move(reserved.delivery);
}

Outcome<void> RedisTransport::acknowledge(std::span<const Delivery> deliveries) {
  return settle(deliveries, nullptr);
}

Outcome<void> RedisTransport::give_back(const Delivery& delivery) {
  const Successor same{reservation_of(delivery).queue, delivery.parcel};
  return settle({&delivery, 1}, &same);
}

Outcome<void> RedisTransport::retry(std::string_view queue, const Delivery& delivery,
                                    const Parcel& next) {
  const Successor successor{queue, next, true};
  return settle({&delivery, 1}, &successor);
}

Outcome<void> RedisTransport::dead_letter(std::string_view queue, const Delivery& delivery,
                                          const Parcel& record) {
  const Successor successor{queue, record};
  return settle({&delivery, 1}, &successor);
}

Outcome<void> RedisTransport::settle(std::span<const Delivery> deliveries,
                                     const Successor* successor) {
  std::vector<Command> commands;
  for (const Delivery& delivery : deliveries) {
    Reservation& reservation = reservation_of(delivery);
    commands.push_back(layout_->settle(reservation, successor, clock_()));
    --reservation.holder_count;
  }
  const Outcome<std::vector<Answer>> answers = client_.call_all(commands);
  bool is_expired = false;
  for (std::size_t i = 0; i < deliveries.size(); ++i) {
    Reservation& reservation = reservation_of(deliveries[i]);
    if (answers) {
      is_expired |= (*answers)[i].number == 0 && !reservation.is_in_doubt;
    } else {
      ++reservation.holder_count;
      reservation.is_in_doubt |= answers.error().kind == Fault::Kind::Lost;
    }
  }
  KOINE_TRY(answers);
  return is_expired ? expired() : Outcome<void>();
}

}  // namespace redis

Outcome<std::unique_ptr<Transport>> open_redis(const Url& url) {
  auto transport = redis::RedisTransport::open(url, wall_now);
  KOINE_TRY(transport);
  return std::move(*transport);
}

}  // namespace koine::sdk
