#include "core/amendment.h"

#include "core/field_codec.h"

namespace koine {

std::string encode_amended_headers(const Table& headers) {
  Buffer out;
  record::Encoder(out).put(headers);
  return std::string(out.view());
}

Table decode_amended_headers(ByteView bytes) {
  Table headers;
  if (!bytes.empty()) record::Decoder(bytes).get(headers);
  return headers;
}

}  // namespace koine
