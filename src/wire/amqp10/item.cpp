#include "wire/amqp10/item.h"

#include <utility>

namespace koine::amqp10 {
namespace {

constexpr std::pair<std::string_view, Descriptor> descriptor_names[] = {
    {"amqp:open:list", Descriptor::Open},
    {"amqp:begin:list", Descriptor::Begin},
    {"amqp:attach:list", Descriptor::Attach},
    {"amqp:flow:list", Descriptor::Flow},
    {"amqp:transfer:list", Descriptor::Transfer},
    {"amqp:disposition:list", Descriptor::Disposition},
    {"amqp:detach:list", Descriptor::Detach},
    {"amqp:end:list", Descriptor::End},
    {"amqp:close:list", Descriptor::Close},
    {"amqp:error:list", Descriptor::Error},
    {"amqp:received:list", Descriptor::Received},
    {"amqp:accepted:list", Descriptor::Accepted},
    {"amqp:rejected:list", Descriptor::Rejected},
    {"amqp:released:list", Descriptor::Released},
    {"amqp:modified:list", Descriptor::Modified},
    {"amqp:source:list", Descriptor::Source},
    {"amqp:target:list", Descriptor::Target},
    {"amqp:coordinator:list", Descriptor::Coordinator},
    {"amqp:declare:list", Descriptor::Declare},
    {"amqp:discharge:list", Descriptor::Discharge},
    {"amqp:declared:list", Descriptor::Declared},
    {"amqp:transactional-state:list", Descriptor::TransactionalState},
    {"amqp:sasl-mechanisms:list", Descriptor::SaslMechanisms},
    {"amqp:sasl-init:list", Descriptor::SaslInit},
    {"amqp:sasl-challenge:list", Descriptor::SaslChallenge},
    {"amqp:sasl-response:list", Descriptor::SaslResponse},
    {"amqp:sasl-outcome:list", Descriptor::SaslOutcome},
    {"amqp:header:list", Descriptor::Header},
    {"amqp:delivery-annotations:map", Descriptor::DeliveryAnnotations},
    {"amqp:message-annotations:map", Descriptor::MessageAnnotations},
    {"amqp:properties:list", Descriptor::Properties},
    {"amqp:application-properties:map", Descriptor::ApplicationProperties},
    {"amqp:data:binary", Descriptor::Data},
    {"amqp:amqp-sequence:list", Descriptor::Sequence},
    {"amqp:amqp-value:*", Descriptor::Value},
    {"amqp:footer:map", Descriptor::Footer},
    {"apache.org:no-local-filter:list", Descriptor::NoLocalFilter},
    {"apache.org:selector-filter:string", Descriptor::SelectorFilter},
};

bool take_bytes(ByteView& rest, std::size_t count, ByteView& taken) {
  if (rest.size() < count) return false;
  taken = ByteView(rest.data(), count);
  rest.remove_prefix(count);
  return true;
}

template <typename T>
bool take_number(ByteView& rest, T& number) {
  ByteView bytes;
  if (!take_bytes(rest, sizeof(T), bytes)) return false;
  number = load_big_endian<T>(bytes.data());
  return true;
}

template <typename Size>
bool take_sized(ByteView& rest, ByteView& data) {
  Size size = 0;
  return take_number(rest, size) && take_bytes(rest, size, data);
}

bool take_code(ByteView& rest, Code& code) {
  std::uint8_t byte = 0;
  if (!take_number(rest, byte)) return false;
  code = static_cast<Code>(byte);
  return true;
}

bool take_data(ByteView& rest, Code code, ByteView& data) {
  const unsigned category = static_cast<unsigned>(code) >> 4;
  if (category < 0x4) return false;
  if (category == 0x4) return take_bytes(rest, 0, data);
  if (category < 0xa) return take_bytes(rest, std::size_t{1} << (category - 0x5), data);
  return category % 2 == 0 ? take_sized<std::uint8_t>(rest, data)
                           : take_sized<std::uint32_t>(rest, data);
}

bool take_constructor(ByteView& rest, Item& item) {
  const char* const start = rest.data();
  while (take_code(rest, item.code)) {
    if (item.code != Code::Described) {
      item.descriptors = ByteView(start, rest.data() - 1);
      return true;
    }
    ByteView ignored;
    if (!take_code(rest, item.code) || !take_data(rest, item.code, ignored)) break;
  }
  return false;
}

Item first_descriptor(const Item& item) {
  return item.descriptors.empty() ? Item() : Item::of({item.descriptors.substr(1)});
}

template <typename T>
T number_in(const Item& item) {
  return load_big_endian<T>(item.data.data());
}

}  // namespace

bool take_item(ByteView& rest, Item& item) {
  const char* const start = rest.data();
  if (!take_constructor(rest, item) || !take_data(rest, item.code, item.data)) return false;
  item.whole = ByteView(start, rest.data());
  return true;
}

Item Item::of(Encoded encoded) {
  Item item;
  return take_item(encoded.bytes, item) ? item : Item();
}

Descriptor Item::descriptor() const {
  if (descriptors.size() == 3 && static_cast<Code>(descriptors[1]) == Code::SmallUlong) {
    return static_cast<Descriptor>(static_cast<std::uint8_t>(descriptors[2]));
  }
  const Item first = first_descriptor(*this);
  if (const auto number = first.as_unsigned()) return static_cast<Descriptor>(*number);
  for (const auto& [name, known] : descriptor_names) {
    if (first.as_text() == name) return known;
  }
  return Descriptor::Unknown;
}

std::string_view Item::descriptor_name() const {
  return first_descriptor(*this).as_text().value_or("");
}

std::optional<bool> Item::as_bool() const {
  if (code == Code::Boolean) return data.front() != 0;
  if (code == Code::True || code == Code::False) return code == Code::True;
  return std::nullopt;
}

std::optional<std::uint64_t> Item::as_unsigned() const {
  if (code == Code::Ulong) return number_in<std::uint64_t>(*this);
  const std::optional<std::int64_t> number = as_signed();
  if (!number || *number < 0) return std::nullopt;
  return *number;
}

std::optional<std::int64_t> Item::as_signed() const {
  switch (code) {
    case Code::Uint0:
    case Code::Ulong0: return 0;
    case Code::Ubyte:
    case Code::SmallUint:
    case Code::SmallUlong: return number_in<std::uint8_t>(*this);
    case Code::Byte:
    case Code::SmallInt:
    case Code::SmallLong: return number_in<std::int8_t>(*this);
    case Code::Ushort: return number_in<std::uint16_t>(*this);
    case Code::Short: return number_in<std::int16_t>(*this);
    case Code::Uint: return number_in<std::uint32_t>(*this);
    case Code::Int: return number_in<std::int32_t>(*this);
    case Code::Ulong:
      if (number_in<std::int64_t>(*this) < 0) return std::nullopt;
      [[fallthrough]];
    case Code::Long: return number_in<std::int64_t>(*this);
    default: return std::nullopt;
  }
}

std::optional<WallTime> Item::as_time() const {
  const std::optional<std::int64_t> millis =
      code == Code::Timestamp ? number_in<std::int64_t>(*this) : as_signed();
  if (!millis) return std::nullopt;
  return WallTime(Millis(*millis));
}

std::optional<std::string_view> Item::as_text() const {
  if (is_string() || code == Code::Symbol8 || code == Code::Symbol32) return data;
  return std::nullopt;
}

std::optional<Uuid> Item::as_uuid() const {
  if (code != Code::Uuid) return std::nullopt;
  Uuid uuid;
  data.copy(uuid.bytes.data(), uuid.bytes.size());
  return uuid;
}

Item Item::find(std::string_view key) const {
  if (!is_map()) return {};
  Elements entries(*this);
  for (Item name, value; entries.next(name, value);) {
    if (name.as_text() == key) return value;
  }
  return {};
}

bool Item::includes(std::string_view symbol) const {
  Elements elements(*this);
  for (Item element; elements.next(element);) {
    if (element.as_text() == symbol) return true;
  }
  return as_text() == symbol;
}

Elements::Elements(const Item& item) : rest_(item.data) {
  if (item.code == Code::List0 || (!item.is_list() && !item.is_map() && !item.is_array())) return;
  std::uint8_t small_count = 0;
  const bool is_small = static_cast<unsigned>(item.code) / 0x10 % 2 == 0;
  has_failed_ = !(is_small ? take_number(rest_, small_count) : take_number(rest_, remaining_));
  if (is_small) remaining_ = small_count;
  if (item.is_array() && remaining_ > 0) {
    has_failed_ = !take_constructor(rest_, model_.emplace());
  }
  const std::size_t count_max = rest_.size() + (item.is_array() ? weightless_count_max : 0);
  has_failed_ |= remaining_ > count_max || (item.is_map() && remaining_ % 2 != 0);
  if (has_failed_) remaining_ = 0;
}

bool Elements::next(Item& element) {
  if (remaining_ == 0) return false;
  if (model_) element = *model_;
  has_failed_ =
      !(model_ ? take_data(rest_, element.code, element.data) : take_item(rest_, element));
  remaining_ = has_failed_ ? 0 : remaining_ - 1;
  return !has_failed_;
}

}  // namespace koine::amqp10
