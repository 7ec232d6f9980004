#include "wire/bmq/data.h"

#include "base/byte_reader.h"
#include "base/packing/crc32c.h"

namespace koine::bmq {
namespace {

constexpr std::uint32_t ack_flag = 1U << 28;
constexpr std::uint32_t properties_flag = 2U << 28;
constexpr std::size_t put_header_size = 36;
constexpr std::size_t push_header_size = 32;

constexpr std::uint32_t id_list_option = 1;
constexpr std::uint32_t sub_queue_infos_option = 3;

/// Both kinds of header end with a word whose first half is the schema id.
std::optional<DataMessage> parse_data(ByteView input, std::size_t full_header_size) {
  const std::optional<DataHeader> header = parse_data_header(input);
  if (!header || header->size > input.size()) return std::nullopt;
  const ByteView rest = input.substr(header->header_size, header->size - header->header_size);
  const std::optional<ByteView> content = without_padding(rest.substr(header->options_size));
  if (!content) return std::nullopt;
  const bool has_schema =
      header->header_size >= full_header_size &&
      load_big_endian<std::uint16_t>(input.data() + full_header_size - word_size) != 0;
  return DataMessage{*header, has_schema ? PropertyStyle::New : PropertyStyle::Old,
                     rest.substr(0, header->options_size), *content};
}

/// Schema 1 means the new style with no layout to remember.
std::uint32_t schema_word(PropertyStyle style, ByteView properties) {
  return style == PropertyStyle::New && !properties.empty() ? 0x1'0000 : 0;
}

/// Appends a PUT's properties and payload, and says how.
Compression write_put_content(Buffer& out, const Put& put) {
  const std::size_t start = out.size();
  if (put.compression == Compression::Zlib && put.payload.size() >= compressed_size_min) {
    if (put.style == PropertyStyle::New) {
      out.append(put.properties);
      deflate_to(out, put.payload);
    } else {
      deflate_to(out, std::string(put.properties).append(put.payload));
    }
    if (out.size() - start < put.properties.size() + put.payload.size()) return Compression::Zlib;
    out.truncate(start);
  }
  out.append(put.properties);
  out.append(put.payload);
  return Compression::None;
}

void finish_data(Buffer& out, std::size_t start, std::uint32_t flags) {
  write_padding(out, start);
  store_big_endian(out.data() + start,
                   flags | static_cast<std::uint32_t>((out.size() - start) / word_size));
}

}  // namespace

std::optional<DataHeader> parse_data_header(ByteView input) {
  ByteReader reader(input);
  const auto first = reader.get<std::uint32_t>();
  const auto second = reader.get<std::uint32_t>();
  const DataHeader header{.size = (first & 0xfff'ffff) * word_size,
                          .header_size = (second & 0x1f) * word_size,
                          .options_size = (second >> 8) * word_size,
                          .wants_ack = (first & ack_flag) != 0,
                          .has_properties = (first & properties_flag) != 0,
                          .compression = static_cast<Compression>(second >> 5 & 7),
                          .queue_id = reader.get<std::uint32_t>(),
                          .guid = load_guid(reader.take(guid_size))};
  if (!reader.ok() || header.header_size < data_header_size_min ||
      header.header_size + header.options_size >= header.size) {
    return std::nullopt;
  }
  return header;
}

std::optional<DataMessage> parse_put(ByteView input) { return parse_data(input, put_header_size); }

std::optional<DataMessage> parse_push(ByteView input) {
  return parse_data(input, push_header_size);
}

std::optional<std::vector<std::uint32_t>> parse_subscription_ids(ByteView options) {
  std::vector<std::uint32_t> ids;
  ByteReader reader(options);
  while (!reader.at_end()) {
    const auto header = reader.get<std::uint32_t>();
    const bool is_packed = (header >> 25 & 1) != 0;
    if (is_packed) continue;
    const std::size_t words = header & 0x1f'ffff;
    if (words == 0) return std::nullopt;
    const ByteView items = reader.take((words - 1) * word_size);
    const std::uint32_t type = header >> 26;
    if (type != id_list_option && type != sub_queue_infos_option) continue;
    const std::size_t item_size = word_size * (type == id_list_option ? 1 : header >> 21 & 0xf);
    if (item_size == 0) return std::nullopt;
    for (std::size_t at = 0; at + item_size <= items.size(); at += item_size) {
      ids.push_back(load_big_endian<std::uint32_t>(items.data() + at));
    }
  }
  if (!reader.ok()) return std::nullopt;
  if (ids.empty()) ids.push_back(0);
  return ids;
}

Result<Content, ContentError> unpack(const DataMessage& message, Decompressor& decompressor,
                                     std::size_t payload_size_max) {
  if (message.compression > Compression::Zlib) return ContentError::Damaged;
  bool is_compressed = message.compression == Compression::Zlib;
  Content content{.payload = message.content};
  const auto inflate = [&](std::size_t size_max) -> Result<void, ContentError> {
    if (!std::exchange(is_compressed, false)) return {};
    const Result<ByteView, ContentError> inflated =
        decompressor.expand(Packing::Zlib, content.payload, size_max);
    if (!inflated) return inflated.error();
    content.payload = *inflated;
    return {};
  };
  if (message.has_properties) {
    // Old properties are compressed together with the payload.
    if (message.style == PropertyStyle::Old) {
      KOINE_TRY(inflate(payload_size_max + properties_size_max));
    }
    const std::optional<Properties> properties = Properties::parse(content.payload, message.style);
    if (!properties || properties->repeats_a_name()) return ContentError::Damaged;
    if (properties->size() > properties_size_max) return ContentError::TooLarge;
    content.properties = *properties;
    content.payload.remove_prefix(properties->size());
  }
  KOINE_TRY(inflate(payload_size_max));
  if (content.payload.size() > payload_size_max) return ContentError::TooLarge;
  return content;
}

void write_put(Buffer& out, const Put& put) {
  const std::size_t start = out.size();
  out.extend(put_header_size);
  const auto compression = static_cast<std::uint32_t>(write_put_content(out, put));
  char* const header = out.data() + start;
  store_big_endian<std::uint32_t>(header + 4, compression << 5 | put_header_size / word_size);
  store_big_endian(header + 8, put.queue_id);
  bytes_of(put.guid).copy(header + 12, guid_size);
  store_big_endian(header + 28, crc32c(out.view().substr(start + put_header_size)));
  store_big_endian(header + 32, schema_word(put.style, put.properties));
  finish_data(out, start,
              (put.wants_ack ? ack_flag : 0) | (put.properties.empty() ? 0 : properties_flag));
}

void write_push(Buffer& out, const Push& push) {
  constexpr std::uint32_t option_words = 2;
  const std::size_t start = out.size();
  out.put<std::uint32_t>(0);
  out.put<std::uint32_t>(option_words << 8 | push_header_size / word_size);
  out.put(push.queue_id);
  out.append(bytes_of(push.guid));
  out.put(schema_word(push.style, push.properties));
  out.put(id_list_option << 26 | option_words);
  out.put(push.subscription_id);
  out.append(push.properties);
  out.append(push.payload);
  finish_data(out, start, push.properties.empty() ? 0 : properties_flag);
}

}  // namespace koine::bmq
