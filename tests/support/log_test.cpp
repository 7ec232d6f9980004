#include "support/log_test.h"

namespace koine::test {

void LogTest::create(const Keeping& keeping, std::uint32_t partitions) {
  ASSERT_TRUE(LogHandle::create(handle(), "q", partitions, keeping));
  broker.run();
}

LogHandle LogTest::log(Right right) { return *LogHandle::open(handle(), "q", right); }

void LogTest::append(const Bodies& bodies, std::uint32_t partition) {
  for (const std::string& body : bodies) {
    ASSERT_TRUE(log(Right::Write).admit(1, body.size(), 0));
    log(Right::Write).append(Format::Amqp09, "", body, {.partition = partition});
    broker.run();
  }
}

Bodies LogTest::read(std::uint32_t partition, Offset from) {
  Bodies bodies;
  const auto visit = [&bodies](const Delivery& delivery) {
    bodies.emplace_back(delivery.message.body);
    return true;
  };
  for (int calls = 0; calls < 1000; ++calls, broker.run()) {
    if (log(Right::Read).read(partition, from, visit) == LogRead::AtEnd) return bodies;
  }
  ADD_FAILURE() << "reading is stuck at offset " << from;
  return bodies;
}

std::pair<Offset, Offset> LogTest::extent(std::uint32_t partition) {
  const auto [first, end] = log(Right::Read).extent(partition);
  return {first, end};
}

void LogTest::accept(std::string_view name, koine::Run run, std::uint32_t partition) {
  ASSERT_TRUE(group(name).accept(partition, run));
  broker.run();
}

void LogTest::rewind(std::string_view name, Offset from, std::uint32_t partition) {
  ASSERT_TRUE(group(name).rewind(partition, from));
  broker.run();
}

void ReplayTest::recover() {
  if (GetParam() == Replay::FromACheckpoint) return restart();
  broker.advance(10ms);
  cut_power_and_restart();
}

}  // namespace koine::test
