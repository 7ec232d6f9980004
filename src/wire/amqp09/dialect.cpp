#include "wire/amqp09/dialect.h"

#include <algorithm>

#include "wire/amqp09/method_codec.h"

namespace koine::amqp09 {

ByteView Dialect::translate(ByteView payload, Buffer& scratch) const {
  const MethodId id = peek_method_id(payload);
  scratch.clear();
  if (const auto renaming = std::ranges::find(renamings, id, &Renaming::on_wire);
      renaming != renamings.end()) {
    scratch.put(renaming->meant);
    scratch.append(payload.substr(sizeof id));
    return scratch.view();
  }
  if (!tolerates_endings) return payload;
  if (id == BasicConsume::id && !parse_method<BasicConsume>(payload)) {
    scratch.append(payload);
    write_field(scratch, RawTable{});
    return scratch.view();
  }
  if (id == QueueUnbind::id && payload.ends_with('\0') && !parse_method<QueueUnbind>(payload)) {
    payload.remove_suffix(1);
  }
  return payload;
}

MethodId Dialect::on_wire(MethodId meant) const {
  const auto renaming = std::ranges::find(renamings, meant, &Renaming::meant);
  return renaming != renamings.end() ? renaming->on_wire : meant;
}

}  // namespace koine::amqp09
