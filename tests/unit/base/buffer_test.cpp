#include "base/buffer.h"

#include <gtest/gtest.h>

#include "base/byte_reader.h"
#include "support/random.h"

namespace koine::test::buffer_test {
namespace {

TEST(Buffer, AgreesWithAStringWhateverIsDoneToIt) {
  Random random(1);
  Buffer buffer;
  std::string model;
  for (int step = 0; step < 5000; ++step) {
    const std::string bytes = random.bytes(random.below(100));
    const std::size_t index = random.below(model.size() + 1);
    switch (random.below(5)) {
      case 0: buffer.insert(index, bytes), model.insert(index, bytes); break;
      case 1: buffer.consume(index), model.erase(0, index); break;
      case 2: buffer.truncate(index), model.resize(index); break;
      default: buffer.append(bytes), model.append(bytes);
    }
    buffer.trim(128);
    ASSERT_EQ(buffer.view(), model) << "step " << step;
  }
}

TEST(Buffer, StopsGrowingWhenItIsConsumedAsFastAsItIsFilled) {
  Buffer buffer;
  buffer.append("never quite empty");
  for (int round = 0; round < 10'000; ++round) {
    buffer.append("0123456789");
    buffer.consume(10);
  }
  EXPECT_LE(buffer.capacity(), 128U);
}

TEST(ByteReader, ReadsWhatABufferWrote) {
  Buffer buffer;
  buffer.put(std::uint16_t{0x0102});
  buffer.put(std::int64_t{-2});
  const std::uint64_t numbers[] = {0, 127, 128, 16'384, UINT64_MAX};
  for (const std::uint64_t number : numbers) buffer.put_varint(number);
  buffer.put_sized("text");

  EXPECT_TRUE(buffer.view().starts_with("\x01\x02"));
  ByteReader reader(buffer.view());
  EXPECT_EQ(reader.get<std::uint16_t>(), 0x0102);
  EXPECT_EQ(reader.get<std::int64_t>(), -2);
  for (const std::uint64_t number : numbers) EXPECT_EQ(reader.get_varint(), number);
  EXPECT_EQ(reader.get_sized(), "text");
  EXPECT_TRUE(reader.ok() && reader.at_end());
}

TEST(ByteReader, StaysFailedAfterAReadPastTheEnd) {
  ByteReader reader("abc");
  EXPECT_EQ(reader.get<std::uint32_t>(), 0U);
  EXPECT_EQ(reader.take(1), "");
  EXPECT_FALSE(reader.ok());
}

TEST(ByteReader, RefusesAVarintThatIsCutShortOrNeverEnds) {
  for (const std::size_t size : {1, 11}) {
    const std::string bytes(size, '\x80');
    ByteReader reader(bytes);
    reader.get_varint();
    EXPECT_FALSE(reader.ok()) << size;
  }
}

}  // namespace
}  // namespace koine::test::buffer_test
