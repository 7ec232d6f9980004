#include "envelope/header_frame.h"
#include "sdk/redis/layout.h"
#include "sdk/transport/ambient.h"

namespace koine::sdk::redis {
namespace {

// A member of the deadlines is a token of 32 digits, a colon, and the element.
constexpr std::size_t token_byte_count = 16;

// A queue that refuses a push is left for later, so that it can still be emptied.
constexpr const char* sweep_script = R"(
local ready, processing, deadlines = KEYS[1], KEYS[2], KEYS[3]
local overdue = redis.call('ZRANGEBYSCORE', deadlines, '-inf', ARGV[1], 'LIMIT', 0, ARGV[2])
for _, member in ipairs(overdue) do
  local element = member:sub(34)
  if member:sub(33, 33) == ':' and redis.call('LPOS', processing, element) then
    if type(redis.pcall('RPUSH', ready, element)) ~= 'number' then return end
    redis.call('LREM', processing, 1, element)
  end
  redis.call('ZREM', deadlines, member)
end)";

// The ZREM removes nothing. It fails on a key of the wrong type before anything has moved, and a
// server that is out of memory lets a script go on once it has written, so workers can drain it.
constexpr const char* legacy_reserve_script = R"(
local ready, processing, deadlines, deadline, token = KEYS[1], KEYS[2], KEYS[3], ARGV[1], ARGV[2]
redis.call('ZREM', deadlines, token)
local element = redis.call('LMOVE', ready, processing, 'LEFT', 'RIGHT')
if not element then return {} end
redis.call('ZADD', deadlines, deadline, token .. ':' .. element)
return {element, token})";

constexpr const char* legacy_settle_script = R"(
local processing, deadlines, target, member = KEYS[1], KEYS[2], KEYS[3], ARGV[1]
if not redis.call('ZSCORE', deadlines, member) then return 0 end
if target then redis.call('RPUSH', target, ARGV[2]) end
redis.call('LREM', processing, 1, member:sub(34))
return redis.call('ZREM', deadlines, member))";

std::string processing_key(std::string_view queue) { return fmt::format("{}:processing", queue); }
std::string deadlines_key(std::string_view queue) { return processing_key(queue) + ":deadlines"; }

std::string element_of(const Parcel& parcel) {
  return envelope::framed(parcel.body,
                          envelope::read_labels(parcel.properties, Binding::Redis).headers);
}

class LegacyLayout final : public Layout {
 public:
  explicit LegacyLayout(Settings settings) : settings_(std::move(settings)) {}

  Traits traits() const override {
    return {.binding = Binding::Redis,
            .can_back_off = false,
            .has_lease_timer = true,
            .has_lasting_receipts = true};
  }

  Outcome<Command> push(std::string_view queue, const Parcel& parcel, WallTime) const override {
    if (parcel.delay > Millis::zero())
      return unsupported("on Redis a delay needs Laravel's layout: add `laravel=1` to the URL");
    return Command{"RPUSH", std::string(queue), element_of(parcel)};
  }

  Command recover(std::string_view queue, WallTime now) const override {
    return script(sweep_script, {std::string(queue), processing_key(queue), deadlines_key(queue)},
                  {score(now), std::to_string(settings_.migration_batch_size)});
  }

  Command reserve(std::string_view queue, WallTime now) const override {
    return script(legacy_reserve_script,
                  {std::string(queue), processing_key(queue), deadlines_key(queue)},
                  {deadline_score(now, settings_), random_hex(token_byte_count)});
  }

  Reserved read_reserved(std::vector<std::string> texts) const override {
    Reserved reserved{.member = texts.back() + ':' + texts.front()};
    Parcel& parcel = reserved.delivery.parcel;
    if (std::optional<envelope::HeaderFrame> frame = envelope::unframed(texts.front())) {
      parcel.body = std::move(frame->body);
      envelope::project(parcel.properties, nullptr, {.headers = std::move(frame->headers)},
                        Binding::Redis);
    } else {
      parcel.body = std::move(texts.front());
    }
    return reserved;
  }

  Command await(std::string_view queue, std::string seconds) const override {
    // Puts the first element back where it was. To take it here would leave it without a deadline.
    return {"BLMOVE", std::string(queue), std::string(queue), "LEFT", "LEFT", std::move(seconds)};
  }

  Command settle(const Reservation& reservation, const Successor* successor,
                 WallTime) const override {
    Command keys{processing_key(reservation.queue), deadlines_key(reservation.queue)};
    Command arguments{reservation.member};
    if (successor != nullptr) {
      keys.emplace_back(successor->queue);
      arguments.push_back(element_of(successor->parcel));
    }
    return script(legacy_settle_script, std::move(keys), std::move(arguments));
  }

 private:
  Settings settings_;
};

}  // namespace

std::unique_ptr<Layout> make_legacy_layout(Settings settings) {
  return std::make_unique<LegacyLayout>(std::move(settings));
}

}  // namespace koine::sdk::redis
