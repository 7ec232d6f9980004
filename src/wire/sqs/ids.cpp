#include "wire/sqs/ids.h"

#include "base/digest.h"
#include "base/hex.h"
#include "wire/sqs/characters.h"

namespace koine::sqs {
namespace {

/// SplitMix64's step, in which every bit in affects every bit out.
std::uint64_t scrambled(std::uint64_t bits) {
  bits += 0x9e37'79b9'7f4a'7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58'476d'1ce4'e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d0'49bb'1331'11eb;
  return bits ^ (bits >> 31);
}

}  // namespace

Uuid uuid_from(std::uint64_t first, std::uint64_t second) {
  first ^= scrambled(second);
  second ^= scrambled(first);
  first ^= scrambled(second);
  Uuid uuid{};
  // The marks of version 4, which some clients check for.
  store_big_endian(uuid.data(), (first & ~std::uint64_t{0xf000}) | 0x4000);
  store_big_endian(uuid.data() + sizeof first, (second >> 2) | (std::uint64_t{1} << 63));
  return uuid;
}

std::array<char, 36> text_of(const Uuid& uuid) {
  std::array<char, 36> text{};
  char* at = text.data();
  ByteView rest = view_of(uuid);
  for (const std::size_t size : {4, 2, 2, 2, 6}) {
    if (at != text.data()) *at++ = '-';
    at = store_hex(at, rest.substr(0, size));
    rest.remove_prefix(size);
  }
  return text;
}

}  // namespace koine::sqs
