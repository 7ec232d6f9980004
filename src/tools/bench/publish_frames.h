#pragma once

#include <cstring>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "tools/bench/layout.h"
#include "tools/bench/payload.h"
#include "wire/amqp09/frame.h"

namespace koine::bench {

/// The frames of every publish in a run, encoded once so that sending one is two copies.
class PublishFrames {
 public:
  struct Target {
    /// The `basic.publish` frame and the header frame.
    std::string opening;
    /// Targets that lead to one queue share a sequence.
    std::uint32_t sequence_index = 0;
  };

  /// `payload` must outlive it.
  PublishFrames(const Options& options, const Layout& layout, const Payload& payload,
                std::size_t frame_size_max);

  /// One for each route of the layout.
  [[nodiscard]] const std::vector<Target>& targets() const { return targets_; }
  [[nodiscard]] const Target& kept_target() const { return kept_target_; }
  [[nodiscard]] std::size_t sequence_count() const { return kept_target_.sequence_index + 1; }

  void write(Buffer& out, const Target& target, const Stamp& stamp) const {
    char* const opening = out.extend(target.opening.size() + body_frames_.size());
    char* const body_frames = opening + target.opening.copy(opening, target.opening.size());
    std::memcpy(body_frames, body_frames_.data(), body_frames_.size());
    payload_->write_stamp(body_frames + amqp09::frame_header_size, stamp);
  }

 private:
  const Payload* payload_;
  std::vector<Target> targets_;
  Target kept_target_;
  std::string body_frames_;
};

}  // namespace koine::bench
