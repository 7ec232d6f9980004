#pragma once

#include "base/packing/decompressor.h"
#include "wire/pulsar/metadata.h"

namespace koine::pulsar {

inline constexpr std::size_t batch_size_max = 256 * kibibyte;
/// Of one message's metadata.
inline constexpr std::size_t head_size_max = mebibyte;
inline constexpr std::size_t properties_max = 4096;

/// Makes single, uncompressed messages of what a producer sent. What is encrypted stays whole.
class Unpacker {
 public:
  struct Single {
    /// Of its metadata, among `heads()`.
    std::size_t head_size = 0;
    ByteView body;
    /// What Key_Shared goes by.
    ByteView key;
    bool is_key_base64 = false;
  };

  /// It changes `metadata`. The result lasts until the next call, and borrows from both arguments.
  /// Bodies and heads may each come to `size_max`. A failure is static text.
  Result<void, std::string_view> unpack(Metadata& metadata, ByteView payload, std::size_t size_max);
  [[nodiscard]] const std::vector<Single>& singles() const { return singles_; }
  [[nodiscard]] ByteView heads() const { return heads_.view(); }

  /// How many bytes it has ever made, for a caller that bounds its work.
  [[nodiscard]] std::uint64_t total_size() const {
    return decompressor_.total_size() + total_head_size_;
  }
  /// Gives back the memory that a large input took.
  void trim();

 private:
  Result<void, std::string_view> split(Metadata& metadata, std::size_t count, ByteView payload,
                                       std::size_t size_max);
  Result<void, std::string_view> add(Metadata& metadata, ByteView body, std::size_t size_max);

  Decompressor decompressor_;
  MemberMetadata member_;
  std::string head_;
  Buffer heads_;
  std::vector<Single> singles_;
  std::uint64_t total_head_size_ = 0;
};

}  // namespace koine::pulsar
