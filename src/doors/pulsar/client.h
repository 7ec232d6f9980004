#pragma once

#include "access/gate.h"
#include "access/time_search.h"
#include "doors/pulsar/commons.h"
#include "doors/pulsar/refusal.h"

namespace koine::pulsar {

/// One connection that has logged in, by the binary protocol or by HTTP.
struct Client {
  /// Other clients go first once it has done about this many bytes' worth of work.
  static constexpr std::size_t effort_per_turn = 4 * mebibyte;

  Gate& gate;
  Link& link;
  Commons& commons;
  std::unique_ptr<HostHandle> handle;
  TimeSearch search{link};
  std::size_t effort = 0;
  /// On any other error of a send, the C++ client connects again and repeats all that followed too.
  bool gives_up_only_on_checksums = false;

  /// The most that a frame's message may have.
  [[nodiscard]] std::size_t chunk_size() const {
    return std::min(message_size_max, gate.limits().message_size);
  }

  /// One frame of the binary protocol.
  template <typename Command>
  void write(Command command, const std::optional<Content>& content = std::nullopt) {
    commons.frames.write(link.out(), std::move(command), content);
  }
};

/// `method` is "token", with `NAME:PASSWORD` or a JSON Web Token, or "basic". A refusal may be a
/// stall, after which ask again.
[[nodiscard]] Handled<Principal> identify(Gate& gate, Link& link, Login& login,
                                          std::string_view method, std::string_view secret);
[[nodiscard]] Handled<std::unique_ptr<Client>> admit(Gate& gate, Link& link, Commons& commons,
                                                     const Principal& principal);

}  // namespace koine::pulsar
