#pragma once

#include <map>
#include <optional>

#include "doors/bmq/reader.h"

namespace koine::bmq {

/// On one connection.
inline constexpr std::size_t opens_max = 10'000;

/// The queues that one connection has open, under the ids that its client gave them.
class OpenQueues {
 public:
  /// Requires: `session` outlives this.
  explicit OpenQueues(Session& session) : session_(session) {}
  OpenQueues(const OpenQueues&) = delete;
  OpenQueues& operator=(const OpenQueues&) = delete;
  ~OpenQueues() { close_all(Settlement::Fail); }

  // Each gives the reply.
  Handled<Control::Body> serve(const OpenQueue& request);
  Handled<Control::Body> serve(const ConfigureStream& request);
  Handled<Control::Body> serve(const ConfigureQueueStream& request);
  Handled<Control::Body> serve(const CloseQueue& request);

  void confirm(const Confirm& confirm);
  /// Null unless it is open for writing.
  [[nodiscard]] const Target* find_writable(std::uint32_t queue_id) const;
  void close_all(Settlement settlement);

 private:
  /// The opens of a queue that have one sub id.
  struct Stream {
    std::string app_id;
    Usage usage;
    std::optional<Reader> reader;
  };

  struct Entry {
    Target target;
    Usage usage;
    /// By sub id.
    std::map<std::uint32_t, Stream> streams;
  };

  [[nodiscard]] Stream* find_stream(std::uint32_t queue_id, std::uint32_t sub_id);
  [[nodiscard]] Handled<> check_ids(std::uint32_t queue_id, const SubIdInfo& sub,
                                    const Target& target) const;
  [[nodiscard]] Handled<> check_room(const Target& target, Usage wanted) const;
  void release(Entry& entry, Stream& stream, Usage usage, Settlement settlement);

  Session& session_;
  std::map<std::uint32_t, Entry> entries_;
};

}  // namespace koine::bmq
