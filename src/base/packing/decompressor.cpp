#include "base/packing/decompressor.h"

#define ZLIB_CONST
#include <lz4.h>
#include <lz4frame.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include <algorithm>
#include <optional>

#include "base/byte_reader.h"

namespace koine {
namespace {

using Expanded = Result<void, ContentError>;

/// One byte more than is allowed, which shows that there is too much.
std::size_t next_room(const Buffer& out, std::size_t size_max) {
  return std::min(64 * kibibyte, size_max - out.size() + 1);
}

struct ZlibStream : z_stream {
  ZlibStream() : z_stream{} { KOINE_CHECK(inflateInit(this) == Z_OK); }
  ZlibStream(const ZlibStream&) = delete;
  ZlibStream& operator=(const ZlibStream&) = delete;
  ~ZlibStream() { inflateEnd(this); }
};

Expanded expand_deflate(ZlibStream& stream, Packing packing, ByteView packed, Buffer& out,
                        std::size_t size_max) {
  const bool is_gzip = packing == Packing::Gzip;
  inflateReset2(&stream, is_gzip ? MAX_WBITS + 16 : MAX_WBITS);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  for (;;) {
    const std::size_t room = next_room(out, size_max);
    stream.next_out = reinterpret_cast<Bytef*>(out.reserve(room));
    stream.avail_out = static_cast<uInt>(room);
    const int outcome = inflate(&stream, Z_NO_FLUSH);
    out.extend(room - stream.avail_out);
    if (out.size() > size_max) return ContentError::TooLarge;
    if (outcome == Z_OK) continue;
    if (outcome == Z_BUF_ERROR && packing == Packing::FlushedZlib) return {};
    if (outcome != Z_STREAM_END) return ContentError::Damaged;
    if (!is_gzip || stream.avail_in == 0) return {};
    inflateReset(&stream);
  }
}

Expanded expand_snappy_block(ByteView block, Buffer& out, std::size_t size_max) {
  std::size_t size = 0;
  if (!snappy::GetUncompressedLength(block.data(), block.size(), &size)) {
    return ContentError::Damaged;
  }
  if (size > size_max - out.size()) return ContentError::TooLarge;
  if (snappy::RawUncompress(block.data(), block.size(), out.extend(size))) return {};
  return ContentError::Damaged;
}

Expanded expand_snappy(ByteView packed, Buffer& out, std::size_t size_max) {
  // No raw block starts with this. Two version numbers follow it.
  constexpr ByteView java_magic("\x82SNAPPY\0", 8);
  if (!packed.starts_with(java_magic)) return expand_snappy_block(packed, out, size_max);
  ByteReader blocks(packed);
  blocks.take(java_magic.size() + 8);
  while (!blocks.at_end()) {
    KOINE_TRY(expand_snappy_block(blocks.take(blocks.get<std::uint32_t>()), out, size_max));
  }
  return blocks.ok() ? Expanded() : ContentError::Damaged;
}

Expanded expand_lz4_frames(LZ4F_dctx* context, ByteView packed, Buffer& out, std::size_t size_max) {
  LZ4F_resetDecompressionContext(context);
  for (;;) {
    std::size_t made = next_room(out, size_max);
    std::size_t taken = packed.size();
    const std::size_t wanted =
        LZ4F_decompress(context, out.reserve(made), &made, packed.data(), &taken, nullptr);
    if (LZ4F_isError(wanted) != 0 || made + taken == 0) return ContentError::Damaged;
    out.extend(made);
    packed.remove_prefix(taken);
    if (out.size() > size_max) return ContentError::TooLarge;
    if (wanted == 0 && packed.empty()) return {};
  }
}

Expanded expand_lz4_block(ByteView packed, Buffer& out, std::size_t size_max) {
  const int size = LZ4_decompress_safe(packed.data(), out.extend(size_max),
                                       static_cast<int>(packed.size()), static_cast<int>(size_max));
  if (size < 0) return ContentError::Damaged;
  out.truncate(size);
  return {};
}

/// In one pass, for which the library allocates no window, however large a one the frame names.
Expanded expand_zstd(ZSTD_DCtx* context, ByteView packed, Buffer& out, std::size_t size_max) {
  const std::size_t size =
      ZSTD_decompressDCtx(context, out.extend(size_max), size_max, packed.data(), packed.size());
  if (ZSTD_getErrorCode(size) == ZSTD_error_dstSize_tooSmall) return ContentError::TooLarge;
  if (ZSTD_isError(size) != 0) return ContentError::Damaged;
  out.truncate(size);
  return {};
}

}  // namespace

/// Each is made when it is first needed.
struct Decompressor::Engines {
  Engines() = default;
  Engines(const Engines&) = delete;
  Engines& operator=(const Engines&) = delete;
  ~Engines() {
    LZ4F_freeDecompressionContext(lz4);
    ZSTD_freeDCtx(zstd);
  }

  Expanded expand(Packing packing, ByteView packed, Buffer& out, std::size_t size_max) {
    switch (packing) {
      case Packing::Zlib:
      case Packing::FlushedZlib:
      case Packing::Gzip:
        if (!zlib) zlib.emplace();
        return expand_deflate(*zlib, packing, packed, out, size_max);
      case Packing::Snappy: return expand_snappy(packed, out, size_max);
      case Packing::Lz4Frame:
        if (lz4 == nullptr) LZ4F_createDecompressionContext(&lz4, LZ4F_VERSION);
        KOINE_CHECK(lz4 != nullptr);
        return expand_lz4_frames(lz4, packed, out, size_max);
      case Packing::Lz4Block: return expand_lz4_block(packed, out, size_max);
      case Packing::Zstd:
        if (zstd == nullptr) zstd = ZSTD_createDCtx();
        KOINE_CHECK(zstd != nullptr);
        return expand_zstd(zstd, packed, out, size_max);
    }
    KOINE_UNREACHABLE();
  }

  std::optional<ZlibStream> zlib;
  LZ4F_dctx* lz4 = nullptr;
  ZSTD_DCtx* zstd = nullptr;
};

Decompressor::Decompressor() = default;
Decompressor::~Decompressor() = default;

Result<ByteView, ContentError> Decompressor::expand(Packing packing, ByteView packed,
                                                    std::size_t size_max) {
  if (packed.empty()) return ContentError::Damaged;
  if (!engines_) engines_ = std::make_unique<Engines>();
  expanded_.clear();
  const Expanded outcome = engines_->expand(packing, packed, expanded_, size_max);
  total_size_ += expanded_.size();
  KOINE_TRY(outcome);
  return expanded_.view();
}

void Decompressor::trim() { expanded_.reset(256 * kibibyte); }

}  // namespace koine
