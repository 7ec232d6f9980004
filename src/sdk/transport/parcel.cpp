#include "sdk/transport/parcel.h"

#include "base/utf8.h"

namespace koine::sdk {

Parcel make_parcel(std::string body, const Envelope* envelope, const Labels& labels,
                   Binding binding) {
  Parcel parcel{.body = std::move(body)};
  parcel.properties.persistent = true;
  if (envelope != nullptr || is_utf8(parcel.body)) parcel.properties.body_kind = BodyKind::Text;
  envelope::project(parcel.properties, envelope, labels, binding);
  return parcel;
}

Parcel make_parcel(std::string body, const Labels& labels, Binding binding) {
  const auto decoded = envelope::decode(body, envelope::Extent::Outline);
  return make_parcel(std::move(body), decoded ? &decoded->envelope : nullptr, labels, binding);
}

}  // namespace koine::sdk
