#include "base/packing/crc32c.h"

#include <isa-l/crc.h>

#include <climits>

#include "base/check.h"

namespace koine {

std::uint32_t crc32c(ByteView bytes, std::uint32_t crc_so_far) {
  KOINE_CHECK(bytes.size() <= INT_MAX);
  // ISA-L only reads the bytes, though its signature does not say so.
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~crc_so_far);
}

}  // namespace koine
