#pragma once

#include <string>
#include <vector>

#include "core/offset_set.h"

namespace koine::data {

struct Fault {
  std::string file;
  std::uint64_t byte = 0;
  /// Reads on from the file and the byte.
  std::string what;
  /// Whether the store has all that it needs without the damaged part.
  bool is_harmless = false;
};

/// A stretch of the log whose records are gone.
struct LostLog {
  std::string file;
  std::uint64_t byte = 0;
  /// Nothing if the end of the log is gone, as then nobody can say how long it was.
  std::optional<std::uint64_t> size;
};

struct LostMessages {
  std::size_t partition = 0;
  Run offsets;
};

struct QueueReport {
  /// Empty for the host's delayed messages.
  std::string name;
  std::uint64_t messages = 0;
  std::vector<LostMessages> lost;
  /// Messages whose settlement may have been in a lost stretch of the log.
  std::uint64_t may_repeat = 0;
  /// Whether its name was made up, because its creation or its deletion was lost.
  bool is_rescued = false;
};

struct HostReport {
  std::string name;
  Epoch epoch = 0;
  std::vector<Fault> faults;
  std::vector<LostLog> lost_log;
  /// Changes of topology or keys that refer to something whose creation was lost.
  std::uint64_t dropped_changes = 0;
  std::vector<QueueReport> queues;
  /// In the key space.
  std::uint64_t keys = 0;
};

struct Report {
  std::vector<HostReport> hosts;
  /// Where a repair left the stores that it replaced.
  std::string original;
  /// What came of the command, in one sentence.
  std::string verdict;
  /// False if the command should exit with a failure.
  bool ok = true;

  [[nodiscard]] std::size_t fault_count() const;
  [[nodiscard]] std::uint64_t message_count() const;
};

[[nodiscard]] std::string to_text(const Report& report);
[[nodiscard]] std::string to_json(const Report& report);

}  // namespace koine::data
