#include "wire/sqs/stored_head.h"

#include "base/byte_reader.h"

namespace koine::sqs {

void write_stored_head(Buffer& out, const StoredHead& head) {
  out.append(view_of(head.id));
  out.append(view_of(head.body_md5));
  out.put(head.sequence_number);
  out.put_varint(head.sent_at.time_since_epoch().count());
  out.put_sized(head.sender);
  out.put_sized(head.group_id);
  out.put_sized(head.deduplication_id);
  out.put_sized(head.trace_header);
  out.append(head.attributes);
}

std::optional<StoredHead> parse_stored_head(ByteView bytes) {
  ByteReader reader(bytes);
  StoredHead head;
  reader.take(head.id.size()).copy(head.id.data(), head.id.size());
  reader.take(head.body_md5.size()).copy(head.body_md5.data(), head.body_md5.size());
  head.sequence_number = reader.get<std::uint64_t>();
  head.sent_at = WallTime(Millis(reader.get_varint()));
  head.sender = reader.get_sized();
  head.group_id = reader.get_sized();
  head.deduplication_id = reader.get_sized();
  head.trace_header = reader.get_sized();
  head.attributes = reader.rest();
  return reader.ok() ? std::optional(head) : std::nullopt;
}

}  // namespace koine::sqs
