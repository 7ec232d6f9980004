#include "core/list_name.h"

#include "base/byte_reader.h"

namespace koine {

std::string_view queue_name_of(ListKey key, std::string& storage) {
  if (key.space == 0 && is_valid_queue_name(key.name)) return key.name;
  storage.assign(1 + sizeof key.space, '\0');
  store_big_endian(storage.data() + 1, key.space);
  return storage.append(key.name);
}

ListKey list_key_of(std::string_view queue_name) {
  if (!is_hidden_name(queue_name)) return {0, queue_name};
  ByteReader reader(queue_name.substr(1));
  return {reader.get<std::uint32_t>(), reader.rest()};
}

}  // namespace koine
