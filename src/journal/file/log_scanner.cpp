#include "journal/file/log_scanner.h"

#include <algorithm>

#include "base/packing/crc32c.h"

namespace koine {

using file_format::FrameHeader;

LogScanner::LogScanner(const Store& store, Position start, Position end)
    : store_(store), reader_(store, 0), position_(start), end_(end) {}

LogScanner::Step LogScanner::next() {
  const Step step = examine();
  if (!error_) return step;
  return {.kind = Step::Kind::Unread, .at = step.at, .next = step.at, .error = error_};
}

LogScanner::Step LogScanner::examine() {
  const Position at = position_;
  const std::optional<FrameHeader> header = header_at(at);
  const Position after = at + (header ? header->frame_size() : block_size);
  // Segments are made before a frame is written to them, so no torn write can look like this.
  if (header && after > end_) return {Step::Kind::CutOff, at, at};
  bool records_good = false;
  const auto records = [&] {
    return view(at, header->frame_size())
        .substr(FrameHeader::size + header->payloads_size, header->records_size);
  };
  const auto frame = [&] {
    position_ = after;
    return Step{Step::Kind::Frame, at, after, header->epoch, records()};
  };
  if (header) {
    records_good = crc32c(records()) == header->records_crc;
    const ByteView payloads =
        view(at, header->frame_size()).substr(FrameHeader::size, header->payloads_size);
    if (records_good && crc32c(payloads) == header->payloads_crc) return frame();
  }
  const std::optional<Position> later = find_frame(after);
  if (!later) return {Step::Kind::End, at, at};
  // A payload that rotted after its sync costs only itself, when it is read.
  if (records_good) return frame();
  position_ = *later;
  return {Step::Kind::Damage, at, *later};
}

ByteView LogScanner::view(Position at, std::size_t size) {
  if (at < window_start_ || at + size > window_start_ + window_.size()) {
    const std::size_t window_size = std::min(std::max(size, mebibyte), end_ - at);
    window_start_ = at;
    window_.clear();
    const std::span window(window_.extend(window_size), window_size);
    if (const Io<void> done = reader_.read_what_is_left(at, window); !done) {
      error_ = done.error();
      std::ranges::fill(window, 0);
    }
  }
  return window_.view().substr(at - window_start_, size);
}

std::optional<FrameHeader> LogScanner::header_at(Position at) {
  if (at >= end_) return std::nullopt;
  const auto header = decode_frame_header(view(at, block_size), store_.identity(), at);
  if (header && header->frame_size() > gibibyte) return std::nullopt;
  return header;
}

std::optional<Position> LogScanner::find_frame(Position from) {
  for (Position at = from; at < end_; at += block_size) {
    if (header_at(at)) return at;
  }
  return std::nullopt;
}

}  // namespace koine
