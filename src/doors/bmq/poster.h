#pragma once

#include "doors/bmq/session.h"
#include "doors/bmq/target.h"

namespace koine::bmq {

/// Publishes the PUTs of one connection, and acknowledges them.
class Poster {
 public:
  /// Requires: `session` outlives this.
  Poster(Session& session, std::size_t payload_size_max)
      : session_(session), payload_size_max_(payload_size_max) {}

  /// `target` is null if the queue is not open for writing. False if the PUT must wait.
  [[nodiscard]] bool post(const DataMessage& put, const Target* target);
  void refuse_as_too_large(const DataHeader& put);
  /// The input at hand has been served.
  void end_turn();

 private:
  Handled<PublishReceipt> publish(const Target& target, const Content& content, const Guid& guid,
                                  bool is_clients_guid);
  void refuse(const DataHeader& put, AckStatus status, std::string_view reason);

  Session& session_;
  const std::size_t payload_size_max_;
  Decompressor decompressor_;
  std::uint64_t inflated_before_turn_ = 0;
  Buffer head_;
  bool has_logged_a_refusal_ = false;
};

}  // namespace koine::bmq
