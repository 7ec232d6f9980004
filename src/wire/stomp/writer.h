#pragma once

#include "base/buffer.h"
#include "wire/stomp/version.h"

namespace koine::stomp {

/// Appends one frame: any number of headers, and then one call of `finish`.
class FrameWriter {
 public:
  FrameWriter(Buffer& out, Version version, std::string_view command);

  /// Leaves out a header that the version cannot carry, and says so with false: one with a NUL or
  /// no name, and on 1.0, which has no escapes, one that would end its name or its line early.
  bool add(std::string_view name, std::string_view value);

  /// Nothing follows the NUL, as some clients expect the next command there.
  /// Requires: `body` has no NUL.
  void finish(ByteView body = {});
  /// Adds `content-length` first.
  void finish_sized(ByteView body);

 private:
  void append_escaped(std::string_view text);

  Buffer& out_;
  Version version_;
};

}  // namespace koine::stomp
