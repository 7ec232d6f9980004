#pragma once

#include <boost/mp11/algorithm.hpp>
#include <boost/pfr/core.hpp>

#include <bit>
#include <concepts>
#include <vector>

#include "base/byte_reader.h"
#include "core/records.h"

// Stores a struct as its fields in order: numbers as varints, and text, lists, optionals and
// variants each behind their length, presence or index.
namespace koine::record {

template <typename T>
concept Number = std::integral<T> || std::is_enum_v<T>;

template <typename T>
concept Struct = std::is_aggregate_v<T> && !std::ranges::range<T>;

class Encoder {
 public:
  explicit Encoder(Buffer& out) : out_(out) {}

  template <Number T>
  void put(T number) {
    out_.put_varint(static_cast<std::uint64_t>(number));
  }
  void put(float number) { put(std::bit_cast<std::uint32_t>(number)); }
  void put(double number) { put(std::bit_cast<std::uint64_t>(number)); }
  void put(Millis duration) { put(duration.count()); }
  void put(WallTime time) { put(time.time_since_epoch()); }
  void put(std::string_view bytes) { out_.put_sized(bytes); }
  void put(const std::string& bytes) { out_.put_sized(bytes); }

  template <Struct T>
  void put(const T& fields) {
    boost::pfr::for_each_field(fields, [this](const auto& field) { this->put(field); });
  }

  template <std::ranges::sized_range T>
  void put(const T& items) {
    put(items.size());
    for (const auto& item : items) put(item);
  }

  template <typename T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }

  template <typename... T>
  void put(const std::variant<T...>& value) {
    put(value.index());
    std::visit([this](const auto& held) { this->put(held); }, value);
  }

  void put(const Value& value) { put(value.data); }
  void put(const Field& field) {
    put(field.name);
    put(field.value);
  }

 private:
  Buffer& out_;
};

class Decoder {
 public:
  explicit Decoder(ByteView bytes) : reader_(bytes) {}

  [[nodiscard]] const ByteReader& reader() const { return reader_; }

  template <Number T>
  void get(T& number) {
    number = static_cast<T>(reader_.get_varint());
  }
  void get(float& number) { number = std::bit_cast<float>(take<std::uint32_t>()); }
  void get(double& number) { number = std::bit_cast<double>(take<std::uint64_t>()); }
  void get(Millis& duration) { duration = Millis(take<Millis::rep>()); }
  void get(WallTime& time) { time = WallTime(take<Millis>()); }
  void get(std::string_view& bytes) { bytes = reader_.get_sized(); }
  void get(std::string& bytes) { bytes = reader_.get_sized(); }

  template <Struct T>
  void get(T& fields) {
    boost::pfr::for_each_field(fields, [this](auto& field) { this->get(field); });
  }

  template <typename T>
  void get(std::vector<T>& items) {
    items.clear();
    // Each item takes a byte or more, so a wild count ends with the input.
    for (auto count = take<std::size_t>(); count > 0 && reader_.ok(); --count) {
      get(items.emplace_back());
    }
  }

  template <typename T, std::size_t Size>
  void get(std::array<T, Size>& items) {
    if (take<std::size_t>() != Size) reader_.fail();
    for (T& item : items) get(item);
  }

  void get(std::span<const Target>& targets) {
    get(targets_);
    targets = targets_;
  }

  template <typename T>
  void get(std::optional<T>& value) {
    if (take<bool>()) get(value.emplace());
  }

  template <typename... T>
  void get(std::variant<T...>& value) {
    const auto index = take<std::size_t>();
    if (index >= sizeof...(T)) {
      reader_.fail();
      return;
    }
    boost::mp11::mp_with_index<sizeof...(T)>(index, [&](auto constant) {
      using Held = std::variant_alternative_t<constant, std::variant<T...>>;
      value = this->take<Held>();
    });
  }

  void get(Value& value) {
    if (++depth_ > value_depth_max) reader_.fail();
    if (reader_.ok()) get(value.data);
    --depth_;
  }
  void get(Field& field) {
    get(field.name);
    get(field.value);
  }

 private:
  template <typename T>
  T take() {
    T value{};
    get(value);
    return value;
  }

  ByteReader reader_;
  std::vector<Target> targets_;
  int depth_ = 0;
};

}  // namespace koine::record
