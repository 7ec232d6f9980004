#pragma once

#include <proton/engine.h>

#include "sdk/amqp10/client.h"

namespace koine::sdk::proton {

/// The broker's end of a link.
struct Node {
  std::string address;
  /// Empty for none.
  std::string_view capability;
  /// A receiver's settlement counts only once the broker has answered it.
  bool confirms_settlements = false;
};

[[nodiscard]] Outcome<void> check_address(std::string_view address);

/// An attached link. It must not outlive its client.
class Link {
 public:
  enum class Role : std::uint8_t { Sender, Receiver };

  static Outcome<Link> attach(Client& client, Role role, const Node& node);

  [[nodiscard]] pn_link_t* get() const { return link_.get(); }
  [[nodiscard]] Client& client() const { return *client_; }
  /// Also the address of our own end.
  [[nodiscard]] std::string_view name() const { return pn_link_name(get()); }
  [[nodiscard]] const std::string& address() const { return address_; }
  [[nodiscard]] bool has_ended() const { return (pn_link_state(get()) & PN_LOCAL_CLOSED) != 0; }

  /// Why the broker ended it.
  [[nodiscard]] Fault ending() const;

  /// As the client's, but it also fails if the link ends first.
  Outcome<bool> wait_for(const Client::Condition& is_met, Millis wait) const;
  Outcome<void> await(const Client::Condition& is_met, std::string_view what) const;

 private:
  struct Close {
    void operator()(pn_link_t* link) const;
  };

  Link(Client& client, pn_link_t* link, std::string address)
      : client_(&client), link_(link), address_(std::move(address)) {}

  Client* client_;
  std::unique_ptr<pn_link_t, Close> link_;
  std::string address_;
  bool was_accepted_ = false;
};

}  // namespace koine::sdk::proton
