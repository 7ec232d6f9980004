#pragma once

#include <vector>

#include "tools/bench/amqp09_connection.h"
#include "tools/bench/publish_frames.h"
#include "tools/bench/publisher.h"

namespace koine::bench {

/// Goes round the routes of the layout.
class Amqp09Publisher final : public PublisherOver<Amqp09Connection> {
 public:
  /// `frames` must outlive it.
  Amqp09Publisher(Amqp09Connection connection, std::uint32_t index, Context& context,
                  const PublishFrames& frames);

  Result<void> prepare() override;
  Result<void> on_readable() override;
  Result<void> close() override { return connection().close(); }

 private:
  void write_batch() override;
  const PublishFrames::Target& next_target();
  Result<void> on_frame(const amqp09::Frame& frame, Instant now);

  const PublishFrames* frames_;
  std::vector<std::uint64_t> next_sequences_;
  std::size_t next_target_ = 0;
  std::uint64_t sent_since_kept_ = 0;
};

}  // namespace koine::bench
