#include "core/record_codec.h"

#include <fmt/core.h>

#include "core/field_codec.h"

namespace koine::record {

void write(Buffer& out, const Record& record) { Encoder(out).put(record); }

void write(Buffer& out, const Published& record) {
  Encoder encoder(out);
  encoder.put(boost::mp11::mp_find<Record, Published>::value);
  encoder.put(record);
}

Result<void> read_each(ByteView bytes, const std::function<bool(const Record&)>& apply) {
  Decoder decoder(bytes);
  Record record;
  for (std::size_t number = 1; !decoder.reader().at_end(); ++number) {
    decoder.get(record);
    if (!decoder.reader().ok()) return Failure{fmt::format("record {} is malformed", number)};
    if (!apply(record)) {
      return Failure{fmt::format("record {} contradicts the ones before it", number)};
    }
  }
  return {};
}

}  // namespace koine::record
