#pragma once

#include <deque>

#include "doors/amqp10/engine/inlet.h"
#include "doors/amqp10/engine/outlet.h"
#include "wire/amqp10/sections.h"

// A node answers requests. A client attaches one link to send them, and one for the replies.
namespace koine::amqp10 {

struct Replying;

struct Reply {
  std::optional<std::string> subject;
  /// An encoded map, or empty.
  std::string application_properties;
  /// An encoded value, or empty for null.
  std::string body;
};

class ReplyOutlet final : public Outlet, public ListHook<Replying> {
 public:
  explicit ReplyOutlet(const Attaching& attaching);
  ~ReplyOutlet() override;

  Handled on_room() override;
  Handled on_wake() override { return on_room(); }

 private:
  friend class NodeInlet;

  const std::string node_;
  const std::string address_;
  std::deque<std::string> waiting_;
};

class NodeInlet : public Inlet {
 public:
  explicit NodeInlet(const Attaching& attaching)
      : Inlet(attaching), node_(attaching.address().value_or("")) {}

 protected:
  /// Gives nothing to stall: it is then asked again. `transaction` may be null.
  virtual std::optional<Reply> serve(const Incoming& request, Transaction* transaction) = 0;

 private:
  Intake take(const Shipment& shipment) final;
  [[nodiscard]] ReplyOutlet* outlet_for(const Incoming& request) const;

  const std::string node_;
};

/// Opens whichever of a node's two links is asked for.
template <typename Node, typename... Arguments>
[[nodiscard]] Opened open_node(const Attaching& attaching, Arguments&&... arguments) {
  if (attaching.attach.is_receiver)
    return as_asked(std::make_unique<ReplyOutlet>(attaching), attaching);
  return as_asked(std::make_unique<Node>(attaching, std::forward<Arguments>(arguments)...),
                  attaching);
}

}  // namespace koine::amqp10
