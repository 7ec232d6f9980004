#include "doors/kafka/call.h"

#include "base/log/log.h"

namespace koine::kafka {
namespace {

constexpr std::size_t effort_per_item = 2 * kibibyte;
constexpr std::size_t effort_per_walked_queue = 256;

}  // namespace

void Memory::clear() {
  verdicts.clear();
  search.reset();
  was_parked = false;
  watchers.clear();
  member_id.clear();
}

Node Call::node() const {
  const Endpoint& end = commons.settings.advertised.to(link);
  return {node_id, end.host, end.port};
}

Handled<LogHandle> Call::open(std::string_view topic, std::optional<Right> right) const {
  Answer<LogHandle> log = LogHandle::open(handle, topic, right);
  if (!log) return to_refusal(log.error(), topic);
  return *log;
}

Handled<LogHandle> Call::open(std::string_view topic, std::int32_t partition, Right right) const {
  Handled<LogHandle> log = open(topic, right);
  if (!log || static_cast<std::uint32_t>(partition) < log->spec().partitions) return log;
  return Refusal{ErrorCode::UnknownTopicOrPartition,
                 fmt::format("Topic {} has no partition {}.", in_quotes(topic), partition)};
}

bool Call::may_go_on() {
  // Each serving does one item at least, however much its start cost.
  if (std::exchange(has_begun, true) && effort >= effort_per_turn) {
    link.wake();
    return false;
  }
  effort += effort_per_item;
  return true;
}

void Call::for_each_topic(const std::function<void(std::string_view, const QueueInfo&)>& visit) {
  handle.for_each_queue([&](std::string_view name, const QueueInfo& info) {
    effort += effort_per_walked_queue;
    visit(name, info);
  });
}

const Verdict* Call::keep(Handled<Verdict> outcome) {
  if (!outcome && outcome.error().is_stall) return nullptr;
  ++items_passed;
  memory.verdicts.push_back(
      outcome ? std::move(*outcome)
              : Verdict{.error = outcome.error().code, .text = outcome.error().message});
  return &memory.verdicts.back();
}

Outcome Call::hang_up(std::string_view reason) const {
  link.log_end(reason);
  link.close();
  return Outcome::Done;
}

ResponseFrame::ResponseFrame(Link& link, const RequestHeader& request)
    : write(link.out(), request.version, size_max), link_(link), start_(link.out().size()) {
  write(std::int32_t{0}, request.correlation_id);
}

std::size_t ResponseFrame::finish() {
  Buffer& out = link_.out();
  const std::size_t size = out.size() - start_;
  store_big_endian(out.data() + start_, static_cast<std::int32_t>(size - 4));
  return size;
}

}  // namespace koine::kafka
