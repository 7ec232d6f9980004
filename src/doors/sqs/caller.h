#pragma once

#include "access/gate.h"
#include "wire/http/message.h"
#include "wire/sqs/fault.h"
#include "wire/sqs/signature.h"

namespace koine::sqs {

/// Whoever made a connection's latest request. Each request is signed by itself, and a proxy may
/// mix those of several users on one connection.
class Caller {
 public:
  Caller(Gate& gate, Link& link) : gate_(gate), link_(link) {}

  /// Checks the signature, if users are defined.
  [[nodiscard]] OrFault<void> identify(const http::Incoming& request);

  /// These two require that `identify` has succeeded.
  [[nodiscard]] HostHandle& handle() const { return *handle_; }
  [[nodiscard]] const std::string& region() const { return region_; }
  /// The host's time. Nothing before a signature has been found good.
  [[nodiscard]] std::optional<WallTime> time() const {
    return handle_ ? std::optional(handle_->wall_time()) : std::nullopt;
  }

 private:
  OrFault<void> open_handle(const Principal& principal);

  Gate& gate_;
  Link& link_;
  std::unique_ptr<HostHandle> handle_;
  std::string region_;
};

}  // namespace koine::sqs
