#pragma once

#include <deque>

#include "doors/pulsar/topic.h"
#include "wire/http/message.h"

namespace koine::pulsar {

/// An HTTP request, with its target decoded.
struct WebRequest {
  explicit WebRequest(const http::Incoming& incoming);

  /// Whether the path starts with these segments. If so, they are removed.
  bool take(std::initializer_list<std::string_view> start);
  /// Removes `persistent/TENANT/NAMESPACE/NAME`, and gives that topic's name.
  std::optional<std::string> take_topic();
  [[nodiscard]] std::optional<std::string_view> find(std::string_view name) const;
  /// Fails if it is there and is not a number from 0 to 2^31 - 1.
  [[nodiscard]] Handled<std::int32_t> number(std::string_view name, std::int32_t fallback) const;

  std::string_view method;
  /// The name that the client knows the broker by. Empty if it gave none that is sound.
  std::string host;
  std::deque<std::string> path;
  std::map<std::string, std::string, std::less<>> query;
  ByteView body;
};

}  // namespace koine::pulsar
