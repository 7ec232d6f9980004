#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "base/bytes.h"

// AMQP 1.0's type system. A `std::string_view` is its string, and a `WallTime` its timestamp.
namespace koine::amqp10 {

/// The byte that starts an encoded value. Its high half says how the value's size is found.
enum class Code : std::uint8_t {
  Described = 0x00,
  Null = 0x40,
  True = 0x41,
  False = 0x42,
  Uint0 = 0x43,
  Ulong0 = 0x44,
  List0 = 0x45,
  Ubyte = 0x50,
  Byte = 0x51,
  SmallUint = 0x52,
  SmallUlong = 0x53,
  SmallInt = 0x54,
  SmallLong = 0x55,
  Boolean = 0x56,
  Ushort = 0x60,
  Short = 0x61,
  Uint = 0x70,
  Int = 0x71,
  Float = 0x72,
  Char = 0x73,
  Decimal32 = 0x74,
  Ulong = 0x80,
  Long = 0x81,
  Double = 0x82,
  Timestamp = 0x83,
  Decimal64 = 0x84,
  Decimal128 = 0x94,
  Uuid = 0x98,
  Binary8 = 0xa0,
  String8 = 0xa1,
  Symbol8 = 0xa3,
  Binary32 = 0xb0,
  String32 = 0xb1,
  Symbol32 = 0xb3,
  List8 = 0xc0,
  Map8 = 0xc1,
  List32 = 0xd0,
  Map32 = 0xd1,
  Array8 = 0xe0,
  Array32 = 0xf0,
};

/// What a described value is.
enum class Descriptor : std::uint64_t {
  Open = 0x10,
  Begin = 0x11,
  Attach = 0x12,
  Flow = 0x13,
  Transfer = 0x14,
  Disposition = 0x15,
  Detach = 0x16,
  End = 0x17,
  Close = 0x18,
  Error = 0x1d,
  Received = 0x23,
  Accepted = 0x24,
  Rejected = 0x25,
  Released = 0x26,
  Modified = 0x27,
  Source = 0x28,
  Target = 0x29,
  Coordinator = 0x30,
  Declare = 0x31,
  Discharge = 0x32,
  Declared = 0x33,
  TransactionalState = 0x34,
  SaslMechanisms = 0x40,
  SaslInit = 0x41,
  SaslChallenge = 0x42,
  SaslResponse = 0x43,
  SaslOutcome = 0x44,
  Header = 0x70,
  DeliveryAnnotations = 0x71,
  MessageAnnotations = 0x72,
  Properties = 0x73,
  ApplicationProperties = 0x74,
  Data = 0x75,
  Sequence = 0x76,
  Value = 0x77,
  Footer = 0x78,
  NoLocalFilter = 0x0000468c00000003,
  SelectorFilter = 0x0000468c00000004,
  /// It is not described, or by a name that is not known.
  Unknown = UINT64_MAX,
};

struct Symbol {
  std::string_view text;
};

struct Bytes {
  ByteView bytes;
};

struct Uuid {
  std::array<char, 16> bytes{};
};

/// One value of any type, still encoded. Empty stands for null.
struct Encoded {
  ByteView bytes;

  [[nodiscard]] bool is_null() const { return bytes.empty(); }
};

/// A struct that is a described list of its fields.
template <typename T>
concept Composite = std::same_as<decltype(T::descriptor), const Descriptor>;

}  // namespace koine::amqp10
