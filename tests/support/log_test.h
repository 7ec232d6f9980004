#pragma once

#include "access/group_handle.h"
#include "access/log_handle.h"
#include "support/broker_test.h"

namespace koine::test {

enum class Replay : std::uint8_t { FromTheLog, FromACheckpoint };

/// The verbs of a client that goes by offset, all on the queue "q".
class LogTest : public BrokerTest {
 protected:
  using BrokerTest::BrokerTest;

  void create(const Keeping& keeping, std::uint32_t partitions = 1);
  LogHandle log(Right right);
  GroupHandle group(std::string_view name) { return {handle(), "q", name}; }

  void append(const Bodies& bodies, std::uint32_t partition = 0);
  /// All that the partition retains from there on.
  Bodies read(std::uint32_t partition = 0, Offset from = 0);
  /// The first retained offset and the end.
  std::pair<Offset, Offset> extent(std::uint32_t partition = 0);
  void accept(std::string_view name, koine::Run run, std::uint32_t partition = 0);
  void rewind(std::string_view name, Offset from, std::uint32_t partition = 0);
  bool has_group(std::string_view name) { return static_cast<bool>(group(name).standing()); }
};

/// For what must be the same whether a restart reads the log or a checkpoint.
class ReplayTest : public LogTest, public ::testing::WithParamInterface<Replay> {
 public:
  static auto both_ways() { return ::testing::Values(Replay::FromTheLog, Replay::FromACheckpoint); }
  static std::string name_of_way(const ::testing::TestParamInfo<Replay>& way) {
    return way.param == Replay::FromTheLog ? "FromTheLog" : "FromACheckpoint";
  }

 protected:
  void recover();
};

}  // namespace koine::test
