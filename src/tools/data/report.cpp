#include "tools/data/report.h"

#include <fmt/core.h>

#include "base/text.h"
#include "core/list_name.h"
#include "tools/data/line_codec.h"

namespace koine::data {
namespace {

template <typename Items, typename Show>
std::string joined(const Items& items, std::string_view separator, Show show) {
  std::string text;
  for (const auto& item : items) {
    if (!text.empty()) text += separator;
    text += show(item);
  }
  return text;
}

std::string lost_text(const LostMessages& lost) {
  const auto [first, end] = lost.offsets;
  std::string text = std::to_string(first);
  if (end > first + 1) text += fmt::format(" to {}", end - 1);
  if (lost.partition > 0) text += fmt::format(" of partition {}", lost.partition);
  return text;
}

std::string title_of(const QueueReport& queue) {
  if (queue.name.empty()) return "delayed";
  if (!is_hidden_name(queue.name)) return fmt::format("queue '{}'", printable(queue.name));
  const ListKey key = list_key_of(queue.name);
  return fmt::format("list '{}' of database {}", printable(key.name), key.space);
}

std::string queue_text(const QueueReport& queue) {
  std::string text = "  " + title_of(queue);
  text += fmt::format(": {} message{}", queue.messages, queue.messages == 1 ? "" : "s");
  if (queue.is_rescued) text += "; rescued under a new name";
  if (!queue.lost.empty()) text += "; lost offsets " + joined(queue.lost, ", ", lost_text);
  if (queue.may_repeat > 0) text += fmt::format("; {} may be delivered again", queue.may_repeat);
  return text + "\n";
}

std::string host_text(const HostReport& host) {
  std::string text = host.name.empty() ? "users, permissions, policies and hosts\n"
                                       : fmt::format("host '{}'\n", printable(host.name));
  for (const Fault& fault : host.faults) {
    text += fmt::format("  fault: {} at byte {}: {}\n", fault.file, fault.byte, fault.what);
  }
  for (const LostLog& lost : host.lost_log) {
    text +=
        fmt::format("  lost: {} of the log from {} at byte {}\n",
                    lost.size ? fmt::format("{} bytes", *lost.size) : "all", lost.file, lost.byte);
  }
  if (!host.lost_log.empty()) {
    text +=
        "  Any queue may have lost more messages there than are named below, and what was\n"
        "  declared, bound, deleted or done to keys there is undone.\n";
  }
  if (host.dropped_changes > 0) {
    text += fmt::format("  lost: {} later changes to queues, groups, bindings and keys\n",
                        host.dropped_changes);
  }
  text += joined(host.queues, "", queue_text);
  return host.keys > 0 ? fmt::format("{}  keys: {}\n", text, host.keys) : text;
}

std::string queue_json(const QueueReport& queue) {
  const std::string lost = joined(queue.lost, ",", [](const LostMessages& it) {
    return fmt::format(R"({{"partition":{},"first":{},"last":{}}})", it.partition, it.offsets.first,
                       it.offsets.end - 1);
  });
  return fmt::format(R"({{"name":{},"messages":{},"lost":[{}],"may_repeat":{},"rescued":{}}})",
                     bytes_json(queue.name), queue.messages, lost, queue.may_repeat,
                     queue.is_rescued);
}

std::string host_json(const HostReport& host) {
  const std::string faults = joined(host.faults, ",", [](const Fault& it) {
    return fmt::format(R"({{"file":{},"byte":{},"what":{}}})", bytes_json(it.file), it.byte,
                       bytes_json(it.what));
  });
  const std::string lost_log = joined(host.lost_log, ",", [](const LostLog& it) {
    return fmt::format(R"({{"file":{},"byte":{},"size":{}}})", bytes_json(it.file), it.byte,
                       it.size ? std::to_string(*it.size) : "null");
  });
  return fmt::format(
      R"({{"name":{},"faults":[{}],"lost_log":[{}],"dropped_changes":{},"queues":[{}],"keys":{}}})",
      bytes_json(host.name), faults, lost_log, host.dropped_changes,
      joined(host.queues, ",", queue_json), host.keys);
}

}  // namespace

std::size_t Report::fault_count() const {
  std::size_t count = 0;
  for (const HostReport& host : hosts) count += host.faults.size();
  return count;
}

std::uint64_t Report::message_count() const {
  std::uint64_t count = 0;
  for (const HostReport& host : hosts) {
    for (const QueueReport& queue : host.queues) count += queue.messages;
  }
  return count;
}

std::string to_text(const Report& report) {
  return joined(report.hosts, "", host_text) + report.verdict + "\n";
}

std::string to_json(const Report& report) {
  return fmt::format("{{\"ok\":{},\"verdict\":{},\"original\":{},\"hosts\":[{}]}}\n", report.ok,
                     bytes_json(report.verdict),
                     report.original.empty() ? "null" : bytes_json(report.original),
                     joined(report.hosts, ",", host_json));
}

}  // namespace koine::data
