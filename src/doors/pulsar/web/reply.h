#pragma once

#include "doors/pulsar/topic.h"
#include "doors/pulsar/web/json.h"

namespace koine::pulsar {

struct WebReply {
  int status = 204;
  /// JSON, unless it `is_text`.
  std::string body;
  bool is_text = false;
};

[[nodiscard]] WebReply reply_with(const Json& document);
[[nodiscard]] WebReply error_reply(int status, std::string_view reason);
[[nodiscard]] WebReply error_reply(const Refusal& refusal);
[[nodiscard]] WebReply no_such_path();

}  // namespace koine::pulsar
