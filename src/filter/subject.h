#pragma once

#include <memory>

#include "filter/program.h"

namespace koine::filter {

/// Remembers the value of one name, so that a message is searched for it once.
struct Slot {
  Property value;
  /// The serial number of the subject that `value` is from.
  std::uint64_t subject = 0;
  /// The serial number of the last evaluation that paid for the search.
  std::uint64_t payer = 0;
};

/// One message while filters are tried on it.
class Subject {
 public:
  /// `serial` is above 0, and differs from that of every earlier subject of the same slots.
  Subject(const Codecs& codecs, const RawMessage& message, std::uint64_t serial)
      : codecs_(codecs), message_(message), serial_(serial) {}

  /// Its views live as long as this and the message do. Allocates only for a property.
  const Property& read(const Name& name, Slot& slot) {
    if (slot.subject != serial_) {
      slot.value = name.origin == Origin::Header ? codecs_.find_header(message_, name.text)
                                                 : read_property(name.origin);
      slot.subject = serial_;
      ++searches_;
    }
    return slot.value;
  }

  /// What a search for one name may cost, in the steps of `Effort`.
  [[nodiscard]] std::uint64_t search_steps() const;
  /// What all the searches so far may have cost.
  [[nodiscard]] std::uint64_t effort() const { return searches_ * search_steps(); }

 private:
  Property read_property(Origin origin);

  const Codecs& codecs_;
  const RawMessage& message_;
  std::uint64_t serial_;
  std::uint64_t searches_ = 0;
  std::unique_ptr<const Message> decoded_;
};

}  // namespace koine::filter
