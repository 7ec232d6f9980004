#include "sdk/redis/layout.h"

namespace koine::sdk::redis {
namespace {

constexpr const char* push_script = R"(
redis.call('RPUSH', KEYS[1], ARGV[1])
return redis.call('RPUSH', KEYS[2], 1))";

// The keys after the second are the sorted sets to take from. A queue that refuses a push is left
// for later, so that it can still be emptied.
constexpr const char* migrate_script = R"(
local ready, notify = KEYS[1], KEYS[2]
for i = 3, #KEYS do
  local due = redis.call('ZRANGEBYSCORE', KEYS[i], '-inf', ARGV[1], 'LIMIT', 0, ARGV[2])
  for _, member in ipairs(due) do
    if type(redis.pcall('RPUSH', ready, member)) ~= 'number' then return end
    redis.call('ZREM', KEYS[i], member)
    redis.pcall('RPUSH', notify, 1)
  end
end)";

// The member is the job with one more attempt, and is what a crash delivers next. cjson rounds
// numbers to 14 digits and turns [] into {}, so the count is changed in the text where that works.
// Poison has no member of its own. The token goes first because a server that is out of memory
// lets a script go on once it has written.
constexpr const char* laravel_reserve_script = R"(
local ready, reserved, notify, deadline = KEYS[1], KEYS[2], KEYS[3], ARGV[1]
local function counted(text)
  local job = cjson.decode(text)
  if type(job.attempts) ~= 'number' then return nil end
  job.attempts = job.attempts + 1
  local encoded, tries = cjson.encode(job), 0
  for first, after in text:gmatch('"attempts"%s*:%s*()[-+.%deE]+()') do
    local edited = text:sub(1, first - 1) .. job.attempts .. text:sub(after)
    if cjson.decode(edited).attempts == job.attempts then return edited end
    tries = tries + 1
    if tries == 8 then break end
  end
  return encoded
end
local element = redis.call('LINDEX', ready, 0)
if not element then return {} end
local is_job, member = pcall(counted, element)
if not is_job then member = nil end
redis.call('LPOP', notify)
redis.call('ZADD', reserved, deadline, member or element)
redis.call('LPOP', ready)
return {element, member})";

// Three keys push the successor, and two put it among the delayed.
constexpr const char* laravel_settle_script = R"(
local reserved, member, is_shared, successor = KEYS[1], ARGV[1], ARGV[2] == '1', ARGV[3]
if not redis.call('ZSCORE', reserved, member) then return 0 end
if #KEYS == 3 then
  redis.call('RPUSH', KEYS[2], successor)
  redis.pcall('RPUSH', KEYS[3], 1)
elseif #KEYS == 2 then
  redis.call('ZADD', KEYS[2], ARGV[4], successor)
end
if not is_shared then redis.call('ZREM', reserved, member) end
return 1)";

class LaravelLayout final : public Layout {
 public:
  explicit LaravelLayout(Settings settings) : settings_(std::move(settings)) {}

  Traits traits() const override {
    return {.binding = Binding::Redis,
            .has_headers = false,
            .has_lease_timer = true,
            .has_lasting_receipts = true};
  }

  Outcome<Command> push(std::string_view queue, const Parcel& parcel, WallTime now) const override {
    if (parcel.delay > Millis::zero())
      return Command{"ZADD", key(queue, ":delayed"), score(now, parcel.delay), parcel.body};
    return script(push_script, {key(queue), key(queue, ":notify")}, {parcel.body});
  }

  Command recover(std::string_view queue, WallTime now) const override {
    Command keys{key(queue), key(queue, ":notify"), key(queue, ":delayed")};
    if (settings_.retry_after) keys.push_back(key(queue, ":reserved"));
    return script(migrate_script, std::move(keys),
                  {score(now), std::to_string(settings_.migration_batch_size)});
  }

  Command reserve(std::string_view queue, WallTime now) const override {
    return script(laravel_reserve_script,
                  {key(queue), key(queue, ":reserved"), key(queue, ":notify")},
                  {deadline_score(now, settings_)});
  }

  Reserved read_reserved(std::vector<std::string> texts) const override {
    Reserved reserved{.member = texts.back()};
    if (texts.size() == 1) reserved.delivery.poison = "Redis cannot count its `attempts`";
    reserved.delivery.parcel.body = std::move(texts.front());
    return reserved;
  }

  Command await(std::string_view queue, std::string seconds) const override {
    return {"BLPOP", key(queue, ":notify"), std::move(seconds)};
  }

  Command settle(const Reservation& reservation, const Successor* successor,
                 WallTime now) const override {
    Command keys{key(reservation.queue, ":reserved")};
    Command arguments{reservation.member, reservation.holder_count > 1 ? "1" : "0"};
    if (successor != nullptr) {
      arguments.push_back(successor->parcel.body);
      if (successor->is_retry) {
        keys.push_back(key(successor->queue, ":delayed"));
        arguments.push_back(score(now, successor->parcel.delay));
      } else {
        keys.insert(keys.end(), {key(successor->queue), key(successor->queue, ":notify")});
      }
    }
    return script(laravel_settle_script, std::move(keys), std::move(arguments));
  }

 private:
  std::string key(std::string_view queue, std::string_view suffix = {}) const {
    return fmt::format("{}{}{}", settings_.prefix, queue, suffix);
  }

  Settings settings_;
};

}  // namespace

std::unique_ptr<Layout> make_laravel_layout(Settings settings) {
  return std::make_unique<LaravelLayout>(std::move(settings));
}

}  // namespace koine::sdk::redis
