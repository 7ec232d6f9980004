#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/byte_reader.h"
#include "base/text.h"
#include "wire/kafka/error_code.h"

// Kafka's encoding without "flexible" versions. A request or a response lists its fields once, in
// `fields(io)`, for both `Reader` and `Writer`.

namespace koine::kafka {

/// In all the arrays of one request together.
inline constexpr std::size_t items_max = 100'000;

/// Bytes with a four-byte size. Null reads as empty.
struct Bytes {
  ByteView view;
};

/// What a request knows of itself.
struct Api {
  std::int16_t key = 0;
  std::int16_t version_min = 0;
  std::int16_t version_max = 0;
};

/// Fails for good as `ByteReader` does. What it reads is borrowed from its input.
class Reader {
 public:
  Reader(ByteView bytes, std::int16_t version) : bytes_(bytes), version_(version) {}

  [[nodiscard]] bool ok() const { return bytes_.ok(); }
  [[nodiscard]] ByteView rest() const { return bytes_.rest(); }
  [[nodiscard]] std::int16_t version() const { return version_; }

  void operator()(auto&... fields) { (read(fields), ...); }
  void since(std::int16_t version, auto&... fields) {
    if (version_ >= version) (read(fields), ...);
  }

 private:
  template <std::integral T>
  void read(T& number) {
    number = bytes_.get<T>();
  }
  void read(bool& flag) { flag = bytes_.get<std::uint8_t>() != 0; }
  void read(ErrorCode& code) { code = ErrorCode{bytes_.get<std::int16_t>()}; }
  void read(std::optional<std::string_view>& text) {
    const auto size = bytes_.get<std::int16_t>();
    text = size < 0 ? std::nullopt : std::optional(bytes_.take(size));
  }
  void read(std::string_view& text) {
    text = bytes_.take(std::max<int>(bytes_.get<std::int16_t>(), 0));
  }
  void read(Bytes& bytes) { bytes.view = bytes_.take(std::max(bytes_.get<std::int32_t>(), 0)); }
  template <typename T>
  void read(std::vector<T>& items) {
    read_items(items, std::max(bytes_.get<std::int32_t>(), 0));
  }
  template <typename T>
  void read(std::optional<std::vector<T>>& items) {
    if (const auto count = bytes_.get<std::int32_t>(); count >= 0)
      read_items(items.emplace(), count);
  }
  template <typename T>
    requires requires(T it, Reader& io) { it.fields(io); }
  void read(T& parts) {
    parts.fields(*this);
  }

  template <typename T>
  void read_items(std::vector<T>& items, std::size_t count) {
    if (count > std::min(items_left_, rest().size())) {
      bytes_.fail();
      return;
    }
    items_left_ -= count;
    items.resize(count);
    for (T& item : items) read(item);
  }

  ByteReader bytes_;
  std::int16_t version_;
  std::size_t items_left_ = items_max;
};

class Writer {
 public:
  /// It leaves out the rest of each array once it has written more than `size_max`.
  Writer(Buffer& out, std::int16_t version, std::size_t size_max = gibibyte)
      : out_(out), version_(version), end_(out.size() + size_max) {}

  [[nodiscard]] bool ok() const { return out_.size() <= end_; }
  [[nodiscard]] std::int16_t version() const { return version_; }

  void operator()(auto&&... fields) { (write(fields), ...); }
  void since(std::int16_t version, auto&&... fields) {
    if (version_ >= version) (write(fields), ...);
  }

 private:
  template <std::integral T>
  void write(T number) {
    out_.put(number);
  }
  void write(bool flag) { out_.put<std::uint8_t>(flag ? 1 : 0); }
  void write(ErrorCode code) { out_.put(static_cast<std::int16_t>(code)); }
  void write(std::string_view text) {
    text = shortened(text, INT16_MAX);
    out_.put(static_cast<std::int16_t>(text.size()));
    out_.append(text);
  }
  void write(const std::optional<std::string_view>& text) {
    text ? write(*text) : out_.put<std::int16_t>(-1);
  }
  void write(Bytes bytes) {
    out_.put(static_cast<std::int32_t>(bytes.view.size()));
    out_.append(bytes.view);
  }
  template <typename T>
  void write(std::vector<T>& items) {
    out_.put(static_cast<std::int32_t>(items.size()));
    for (auto item = items.begin(); item != items.end() && ok(); ++item) write(*item);
  }
  template <typename T>
  void write(std::optional<std::vector<T>>& items) {
    items ? write(*items) : out_.put<std::int32_t>(-1);
  }
  template <typename T>
    requires requires(T it, Writer& io) { it.fields(io); }
  void write(T& parts) {
    parts.fields(*this);
  }

  Buffer& out_;
  std::int16_t version_;
  std::size_t end_;
};

/// Follows the frame's size.
struct RequestHeader {
  std::int16_t api_key = 0;
  std::int16_t version = 0;
  std::int32_t correlation_id = 0;
  std::string_view client_id;
  void fields(auto& io) { io(api_key, version, correlation_id, client_id); }
};

template <typename Partition>
struct Topic {
  std::string_view name;
  std::vector<Partition> partitions;
  void fields(auto& io) { io(name, partitions); }
};

template <typename Partition>
using Topics = std::vector<Topic<Partition>>;

struct PartitionResult {
  std::int32_t index = 0;
  ErrorCode error{};
  void fields(auto& io) { io(index, error); }
};

/// A field that is always written the same, and of no interest when it is read.
template <typename T, T value>
struct Fixed {
  void fields(auto& io) {
    T field = value;
    io(field);
  }
};

using NoThrottle = Fixed<std::int32_t, 0>;
using NoLeaderEpoch = Fixed<std::int32_t, -1>;
using NoItems = Fixed<std::int32_t, 0>;
/// What a client may do to a resource, left unsaid.
using NoOperations = Fixed<std::int32_t, INT32_MIN>;

}  // namespace koine::kafka
