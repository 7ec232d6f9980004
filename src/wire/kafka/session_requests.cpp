#include "wire/kafka/session_requests.h"

namespace koine::kafka {

void write_api_versions(Buffer& out, std::int16_t version, std::span<const Api> apis) {
  constexpr std::uint8_t no_tagged_fields = 0;
  const bool is_known = version >= 0 && version <= api_versions_api.version_max;
  Writer write(out, is_known ? version : std::int16_t{0});
  const bool is_flexible = write.version() >= 3;
  write(is_known ? ErrorCode::None : ErrorCode::UnsupportedVersion);
  if (is_flexible) {
    out.put_varint(apis.size() + 1);
  } else {
    write(static_cast<std::int32_t>(apis.size()));
  }
  for (const Api& api : apis) {
    write(api.key, api.version_min, api.version_max);
    write.since(3, no_tagged_fields);
  }
  write.since(1, NoThrottle());
  write.since(3, no_tagged_fields);
}

}  // namespace koine::kafka
