#include "sdk/redis/idempotency.h"

#include <mutex>

#include "envelope/storable_id.h"
#include "sdk/redis/client.h"
#include "sdk/redis/settings.h"

namespace koine::sdk {
namespace {

class RedisIdempotencyStore final : public IdempotencyStore {
 public:
  RedisIdempotencyStore(Url url, Millis keep_for)
      : url_(std::move(url)), keep_for_(keep_for), client_(connect()) {}

  bool seen(std::string_view id) override { return call({"EXISTS", key_of(id)}).number != 0; }

  void remember(std::string_view id) override {
    redis::Command command{"SET", key_of(id), "1", "NX"};
    if (keep_for_ > Millis::zero())
      command.insert(command.end(), {"PX", std::to_string(keep_for_.count())});
    call(command);
  }

  void forget(std::string_view id) override { call({"DEL", key_of(id)}); }

 private:
  static std::string key_of(std::string_view id) {
    return fmt::format("bq:idemp:{}", envelope::storable_id(id));
  }

  redis::Client connect() { return or_throw(open_any_host(url_, redis::Client::open)); }

  redis::Answer call(const redis::Command& command) {
    const std::scoped_lock lock(mutex_);
    const bool was_connected = client_.has_value();
    Outcome<redis::Answer> answer = attempt(command);
    // The connection may have died while idle, and each of these commands is safe to repeat.
    if (was_connected && !client_) answer = attempt(command);
    return or_throw(std::move(answer));
  }

  Outcome<redis::Answer> attempt(const redis::Command& command) {
    if (!client_) client_ = connect();
    Outcome<redis::Answer> answer = client_->call(command);
    if (!answer && answer.error().kind == Fault::Kind::Lost) client_.reset();
    return answer;
  }

  Url url_;
  Millis keep_for_;
  std::mutex mutex_;
  std::optional<redis::Client> client_;
};

}  // namespace

std::shared_ptr<IdempotencyStore> open_redis_idempotency_store(const Url& url, Millis keep_for) {
  // The queue's own URL will do, with its options.
  or_throw(redis::read_settings(url));
  return std::make_shared<RedisIdempotencyStore>(url, keep_for);
}

}  // namespace koine::sdk
