#pragma once

#include "doors/sqs/call.h"

namespace koine::sqs {

/// The bits for `Reception::system_attributes`. A name that SQS does not know has none.
[[nodiscard]] std::uint32_t system_attributes_named(std::string_view name);

/// Adds a message from any door to the list that is open in `commons.reply`.
void add_message(const HostHandle& handle, Commons& commons, const Reception& reception,
                 const Delivery& delivery);

}  // namespace koine::sqs
