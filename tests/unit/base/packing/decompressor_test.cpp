#include "base/packing/decompressor.h"

#include <gtest/gtest.h>
#include <lz4frame.h>
#include <snappy.h>
#include <zstd.h>

namespace koine::test::decompressor_test {
namespace {

using namespace std::string_literals;

std::string packed_as(Packing packing, const std::string& plain) {
  std::string packed(2 * plain.size(), '\0');
  if (packing == Packing::Snappy) {
    snappy::Compress(plain.data(), plain.size(), &packed);
  } else if (packing == Packing::Lz4Frame) {
    packed.resize(
        LZ4F_compressFrame(packed.data(), packed.size(), plain.data(), plain.size(), nullptr));
  } else {
    packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));
  }
  return packed;
}

TEST(Decompressor, StopsAtItsLimitAndNoticesAMissingEnd) {
  const std::string plain(300'000, 'x');
  Decompressor decompressor;
  for (const Packing packing : {Packing::Snappy, Packing::Lz4Frame, Packing::Zstd}) {
    const std::string packed = packed_as(packing, plain);
    EXPECT_EQ(decompressor.expand(packing, packed, plain.size() - 1).error(),
              ContentError::TooLarge);
    EXPECT_EQ(
        decompressor.expand(packing, packed.substr(0, packed.size() - 1), plain.size()).error(),
        ContentError::Damaged);
    EXPECT_EQ(*decompressor.expand(packing, packed, plain.size()), plain);
  }
}

TEST(Decompressor, JoinsTheMembersOfGzipAndTheBlocksOfJavasSnappy) {
  const std::string member = "\x1f\x8b\x08\0\0\0\0\0\0\x03\x4b\x04\0\x43\xbe\xb7\xe8\x01\0\0\0"s;
  const std::string blocks = "\x82SNAPPY\0\0\0\0\1\0\0\0\1"s + "\0\0\0\3\1\0a"s + "\0\0\0\3\1\0b"s;
  Decompressor decompressor;
  EXPECT_EQ(*decompressor.expand(Packing::Gzip, member + member, 2), "aa");
  EXPECT_EQ(*decompressor.expand(Packing::Snappy, blocks, 2), "ab");
  EXPECT_EQ(decompressor.expand(Packing::Snappy, blocks, 1).error(), ContentError::TooLarge);
}

}  // namespace
}  // namespace koine::test::decompressor_test
