#include "doors/sqs/receipt.h"

#include <charconv>

#include "base/byte_reader.h"
#include "base/digest.h"
#include "base/packing/crc32c.h"

namespace koine::sqs {

std::array<char, 36> to_bytes(const Receipt& receipt) {
  std::array<char, 36> bytes{};
  char* at = bytes.data();
  const auto put = [&at](auto number) {
    store_big_endian(at, number);
    at += sizeof number;
  };
  put(receipt.lease.lane);
  put(receipt.lease.offset);
  put(receipt.lease.epoch);
  put(receipt.lease.delivery);
  put(receipt.received_at.time_since_epoch().count());
  // A handle that was mangled on its way must not name another message.
  put(crc32c(ByteView(bytes.data(), at)));
  return bytes;
}

std::optional<Receipt> parse_receipt(std::string_view handle) {
  decltype(to_bytes({})) bytes{};
  if (handle.size() != 2 * bytes.size()) return std::nullopt;
  for (std::size_t index = 0; index < bytes.size(); index += sizeof(std::uint32_t)) {
    const char* const digits = handle.data() + (2 * index);
    const char* const end = digits + (2 * sizeof(std::uint32_t));
    std::uint32_t word = 0;
    if (std::from_chars(digits, end, word, 16).ptr != end) return std::nullopt;
    store_big_endian(&bytes[index], word);
  }
  ByteReader reader(view_of(bytes));
  const Receipt receipt{
      {reader.get<Id>(), reader.get<Offset>(), reader.get<Epoch>(), reader.get<std::uint32_t>()},
      WallTime(Millis(reader.get<Millis::rep>()))};
  return to_bytes(receipt) == bytes ? std::optional(receipt) : std::nullopt;
}

}  // namespace koine::sqs
