#include "wire/bmq/compression.h"

#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>

namespace koine::bmq {

struct Inflater::Stream : z_stream {
  Stream() : z_stream{} { KOINE_CHECK(inflateInit(this) == Z_OK); }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { inflateEnd(this); }
};

void deflate_to(Buffer& out, ByteView bytes) {
  const std::size_t start = out.size();
  uLongf size = compressBound(bytes.size());
  auto* const room = reinterpret_cast<Bytef*>(out.extend(size));
  KOINE_CHECK(compress(room, &size, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) ==
              Z_OK);
  out.truncate(start + size);
}

Inflater::Inflater() = default;
Inflater::~Inflater() = default;

Result<ByteView, ContentError> Inflater::inflate(ByteView stream, std::size_t size_max) {
  if (!stream_) stream_ = std::make_unique<Stream>();
  inflateReset(stream_.get());
  stream_->next_in = reinterpret_cast<const Bytef*>(stream.data());
  stream_->avail_in = static_cast<uInt>(stream.size());
  inflated_.clear();
  for (;;) {
    const std::size_t room = std::min(64 * kibibyte, size_max - inflated_.size() + 1);
    stream_->next_out = reinterpret_cast<Bytef*>(inflated_.extend(room));
    stream_->avail_out = static_cast<uInt>(room);
    const int outcome = ::inflate(stream_.get(), Z_NO_FLUSH);
    inflated_.truncate(inflated_.size() - stream_->avail_out);
    total_size_ += room - stream_->avail_out;
    if (inflated_.size() > size_max) return ContentError::TooLarge;
    if (outcome == Z_STREAM_END) return inflated_.view();
    if (outcome != Z_OK) return ContentError::Damaged;
  }
}

void Inflater::trim() {
  inflated_.clear();
  inflated_.trim(256 * kibibyte);
}

}  // namespace koine::bmq
