#include "wire/stomp/stored_head.h"

namespace koine::stomp {
namespace {

constexpr std::uint8_t text_flag = 1;

bool steers_frame(std::string_view name) {
  return name == "destination" || name == "content-length" || name == "receipt" ||
         name == "transaction";
}

}  // namespace

void write_stored_head(Buffer& out, const Frame& send, std::string_view reply_to) {
  out.put<std::uint8_t>(send.find("content-length") ? 0 : text_flag);
  for (const auto& [name, value] : send.headers) {
    if (steers_frame(name)) continue;
    out.put_sized(name);
    out.put_sized(!reply_to.empty() && name == "reply-to" ? reply_to : value);
  }
}

StoredHeadReader::StoredHeadReader(ByteView head)
    : reader_(head),
      body_kind_((reader_.get<std::uint8_t>() & text_flag) != 0 ? BodyKind::Text
                                                                : BodyKind::Bytes) {}

std::optional<Header> StoredHeadReader::next() {
  if (reader_.at_end()) return std::nullopt;
  const Header header{reader_.get_sized(), reader_.get_sized()};
  if (!reader_.ok()) return std::nullopt;
  return header;
}

}  // namespace koine::stomp
