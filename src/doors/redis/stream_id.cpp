#include "doors/redis/stream_id.h"

#include "base/text.h"

namespace koine::redis {

Parsed<keys::StreamId> stream_id_argument(ByteView word, std::uint64_t missing_sequence) {
  const std::size_t dash = word.find('-');
  const auto time = parse_integer<std::uint64_t>(word.substr(0, dash));
  const auto sequence = dash == ByteView::npos
                            ? missing_sequence
                            : parse_integer<std::uint64_t>(word.substr(dash + 1));
  if (!time || !sequence) {
    return Refusal("ERR Invalid stream ID specified as stream command argument");
  }
  return keys::StreamId{*time, *sequence};
}

std::string to_text(keys::StreamId id) {
  return std::to_string(id.time) + '-' + std::to_string(id.sequence);
}

std::optional<keys::StreamId> id_after(keys::StreamId id) {
  if (id == highest_stream_id) return std::nullopt;
  if (++id.sequence == 0) ++id.time;
  return id;
}

std::optional<keys::StreamId> id_before(keys::StreamId id) {
  if (id == keys::StreamId{}) return std::nullopt;
  if (id.sequence-- == 0) --id.time;
  return id;
}

}  // namespace koine::redis
