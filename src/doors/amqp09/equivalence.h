#pragma once

#include <string_view>

#include "doors/amqp09/refusal.h"
#include "message/value.h"

// A second declaration must say what the first said. `object` is the queue or exchange in words.
namespace koine::amqp09 {

Verdict require_same(std::string_view field, std::string_view received, std::string_view current,
                     std::string_view object);
Verdict require_same_flag(std::string_view field, bool received, bool current,
                          std::string_view object);
Verdict require_same_argument(std::string_view name, const Table& received, const Table& current,
                              std::string_view object);

}  // namespace koine::amqp09
