#pragma once

#include "access/host_handle.h"
#include "doors/amqp10/engine/outlet.h"
#include "wire/amqp10/message_codec.h"

namespace koine::amqp10 {

/// What a dialect adds to the messages that leave by it.
class Dresser {
 public:
  virtual ~Dresser() = default;

  [[nodiscard]] virtual Style style() const = 0;
  /// Puts a whole section of delivery annotations, or nothing.
  virtual void label(const Delivery&, Writer&) const {}
  /// Puts the keys and values of annotations. They replace the message's own.
  virtual void annotate(const Delivery&, Writer&) const {}
  /// For a message that has none. Empty leaves it so.
  [[nodiscard]] virtual std::string id_for(const Delivery&) const { return {}; }
  /// May change the headers that the broker adds. Called only if `may_have_delivery_headers`.
  virtual void revise(const Delivery&, Table&) const {}
};

/// Encodes deliveries. A message that came by this door keeps the bytes of its bare message, unless
/// a consumer has changed its application properties, the dialect gives it an id, or it is an
/// envelope in another dialect's binding.
class Composer {
 public:
  /// The payload lasts until the next call, and no longer than the delivery.
  [[nodiscard]] Payload compose(const HostHandle& handle, const Delivery& delivery,
                                const Dresser& dresser);

 private:
  /// The message as if it had come in by this dialect.
  RawMessage convert(const HostHandle& handle, const Delivery& delivery, Style style);
  void write_properties(const Item& own, const Delivery& delivery, const Dresser& dresser);
  /// Writes the section `own` with the entries of `added_` in place of any of the same names.
  void merge(Descriptor kind, const Item& own, std::uint32_t added_count);

  Buffer head_;
  Buffer converted_;
  std::string converted_body_;
  Buffer added_;
  std::vector<std::string_view> added_names_;
};

[[nodiscard]] std::string joined(const Payload& payload);

}  // namespace koine::amqp10
