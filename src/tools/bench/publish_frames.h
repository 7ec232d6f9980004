#pragma once

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "tools/bench/layout.h"
#include "tools/bench/payload.h"

namespace koine::bench {

/// The frames of every publish in a run, encoded once so that sending one is two copies.
class PublishFrames {
 public:
  struct Target {
    /// The whole `basic.publish` frame.
    std::string method;
    /// Targets that lead to one queue share a sequence.
    std::uint32_t sequence_index = 0;
  };

  PublishFrames(const Options& options, const Layout& layout, const Payload& payload,
                std::size_t frame_size_max);

  /// One for each route of the layout.
  [[nodiscard]] const std::vector<Target>& targets() const { return targets_; }
  [[nodiscard]] const Target& kept_target() const { return kept_target_; }
  [[nodiscard]] std::size_t sequence_count() const { return kept_target_.sequence_index + 1; }

  void write(Buffer& out, const Target& target, const Stamp& stamp) const {
    char* const method = out.extend(target.method.size() + content_.size());
    char* const content = std::ranges::copy(target.method, method).out;
    std::memcpy(content, content_.view().data(), content_.size());
    Payload::write_stamp(content + stamp_offset_, stamp);
  }

 private:
  std::vector<Target> targets_;
  Target kept_target_;
  /// The header frame and the body frames.
  Buffer content_;
  std::size_t stamp_offset_ = 0;
};

}  // namespace koine::bench
