#pragma once

#include "access/log_handle.h"
#include "doors/kafka/outgoing.h"

namespace koine::kafka {

/// What is wanted of one partition.
struct Portion {
  Id queue = 0;
  std::uint32_t partition = 0;
  Offset from = 0;
  std::size_t size_max = 0;

  bool operator==(const Portion&) const = default;
};

/// Gathers the records of one response, as batches.
class Harvest {
 public:
  /// Requires: the first two outlive this.
  Harvest(const HostHandle& handle, Buffer& out, std::size_t size_max)
      : out_(out), maker_(handle), size_max_(size_max) {}

  /// Gives the offset that it came to. The first record is taken whatever its size.
  Offset read(LogHandle& log, const Portion& portion);
  /// Takes batches that another harvest has read, if they fit.
  bool adopt(ByteView batches);
  /// The same for all that `other` has from `start` on. If the output so far fits before that, the
  /// two buffers change places instead of a copy. It leaves `other` empty, unless it refuses.
  bool adopt_rest(Buffer& other, std::size_t start);

  /// Of its records.
  std::size_t size = 0;
  /// Besides copying, counted in bytes.
  std::size_t effort = 0;
  /// There was more than fitted.
  bool has_stopped = false;
  bool is_loading = false;

 private:
  bool make_way_for(std::size_t adopted_size);

  Buffer& out_;
  RecordMaker maker_;
  const std::size_t size_max_;
};

}  // namespace koine::kafka
