#include "wire/bmq/compression.h"

#include <zlib.h>

namespace koine::bmq {

void deflate_to(Buffer& out, ByteView bytes) {
  const std::size_t start = out.size();
  uLongf size = compressBound(bytes.size());
  auto* const room = reinterpret_cast<Bytef*>(out.extend(size));
  KOINE_CHECK(compress(room, &size, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) ==
              Z_OK);
  out.truncate(start + size);
}

}  // namespace koine::bmq
