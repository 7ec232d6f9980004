#pragma once

#include "wire/kafka/fields.h"
#include "wire/kafka/record_batch.h"

namespace koine::test {

/// A whole request, in the latest version that is served.
template <typename Request>
std::string kafka_frame(Request request) {
  Buffer out;
  kafka::RequestHeader header{Request::api.key, Request::api.version_max, 7, "test"};
  kafka::Writer(out, header.version)(std::int32_t{0}, header, request);
  store_big_endian(out.data(), static_cast<std::int32_t>(out.size() - 4));
  return std::string(out.view());
}

inline std::string kafka_batch(const std::vector<kafka::Record>& records,
                               kafka::BatchOrigin origin = {}) {
  Buffer out;
  kafka::BatchWriter batches(out, origin);
  std::int64_t offset = 0;
  for (const kafka::Record& record : records) batches.add(offset++, record);
  batches.finish(0, offset);
  return std::string(out.view());
}

}  // namespace koine::test
