#include "wire/amqp10/writer.h"

#include <bit>

namespace koine::amqp10 {
namespace {

/// The code with a four-byte size differs from the one with a one-byte size by this bit.
constexpr unsigned wide_bit = 0x10;

void append_wide(Buffer& out, ByteView bytes) {
  out.put(static_cast<std::uint32_t>(bytes.size()));
  out.append(bytes);
}

}  // namespace

void Writer::put(float number) { fixed(Code::Float, std::bit_cast<std::uint32_t>(number)); }

void Writer::put(double number) { fixed(Code::Double, std::bit_cast<std::uint64_t>(number)); }

void Writer::put(const Uuid& uuid) {
  begin(Code::Uuid);
  out_.append({uuid.bytes.data(), uuid.bytes.size()});
}

void Writer::put(Encoded encoded) {
  encoded.is_null() ? put(std::nullopt) : splice(encoded.bytes, 1);
}

template <typename T, typename Append>
void Writer::array(Code code, const std::vector<T>& elements, Append append) {
  compound(Code::Array32, [&] {
    out_.put(static_cast<std::uint8_t>(code));
    for (const T& element : elements) append(element);
    count_ = static_cast<std::uint32_t>(elements.size());
  });
}

void Writer::put(const std::vector<Symbol>& symbols) {
  array(Code::Symbol32, symbols, [this](Symbol symbol) { append_wide(out_, symbol.text); });
}

void Writer::put(const std::vector<std::string_view>& texts) {
  array(Code::String32, texts, [this](std::string_view text) { append_wide(out_, text); });
}

void Writer::put(const std::vector<std::int64_t>& numbers) {
  array(Code::Long, numbers, [this](std::int64_t number) { out_.put(number); });
}

void Writer::put(const std::vector<WallTime>& times) {
  array(Code::Timestamp, times, [this](WallTime it) { out_.put(it.time_since_epoch().count()); });
}

void Writer::describe(Descriptor descriptor) {
  const auto number = static_cast<std::uint64_t>(descriptor);
  out_.put(static_cast<std::uint8_t>(Code::Described));
  out_.put(static_cast<std::uint8_t>(number <= UINT8_MAX ? Code::SmallUlong : Code::Ulong));
  number <= UINT8_MAX ? out_.put(static_cast<std::uint8_t>(number)) : out_.put(number);
}

void Writer::begin_sized(Code code, std::size_t size) {
  const auto byte = static_cast<unsigned>(code);
  if ((byte & wide_bit) == 0 && size <= UINT8_MAX) {
    fixed(code, static_cast<std::uint8_t>(size));
  } else {
    fixed(static_cast<Code>(byte | wide_bit), static_cast<std::uint32_t>(size));
  }
}

void Writer::splice(ByteView encoded, std::uint32_t count) {
  out_.append(encoded);
  count_ += count;
}

}  // namespace koine::amqp10
