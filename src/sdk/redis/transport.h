#pragma once

#include <functional>
#include <unordered_map>

#include "sdk/redis/layout.h"

namespace koine::sdk::redis {

/// Reserves one message at a time, so it never holds one that it has not handed out.
class RedisTransport final : public Transport {
 public:
  /// Gives the time from which scores are counted.
  using Clock = std::function<WallTime()>;

  static Outcome<std::unique_ptr<RedisTransport>> open(const Url& url, Clock clock);

  RedisTransport(Client client, std::unique_ptr<Layout> layout, Clock clock);

  [[nodiscard]] Traits traits() const override { return layout_->traits(); }
  Outcome<void> send_checked(std::string_view queue, std::span<const Parcel> parcels) override;
  Outcome<std::optional<Delivery>> receive(std::string_view queue, Millis wait,
                                           std::size_t window) override;
  Outcome<void> acknowledge(std::span<const Delivery> deliveries) override;
  Outcome<void> give_back(const Delivery& delivery) override;
  Outcome<void> retry(std::string_view queue, const Delivery& delivery,
                      const Parcel& next) override;
  Outcome<void> dead_letter(std::string_view queue, const Delivery& delivery,
                            const Parcel& record) override;

 private:
  /// Whether a message may have come.
  Outcome<bool> await(std::string_view queue, Instant deadline);
  Delivery hold(std::string_view queue, Reserved reserved, std::size_t window);
  Outcome<void> settle(std::span<const Delivery> deliveries, const Successor* successor);

  Client client_;
  std::unique_ptr<Layout> layout_;
  Clock clock_;
  /// By the hash of the member. Never more than the window.
  std::unordered_map<std::size_t, std::weak_ptr<Reservation>> held_;
};

}  // namespace koine::sdk::redis
