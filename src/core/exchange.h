#pragma once

#include <memory>

#include "core/matcher.h"
#include "core/meter.h"

namespace koine {

struct Exchange : Destination {
  Exchange(Id its_id, std::string_view its_name, ExchangeSpec its_spec)
      : Destination(Kind::Exchange, its_id, its_name),
        spec(std::move(its_spec)),
        matcher(make_matcher(spec)),
        alternate(spec.alternate) {}

  const ExchangeSpec spec;
  const std::unique_ptr<Matcher> matcher;
  /// As declared, or else as a policy says.
  std::optional<std::string> alternate;
  /// The bindings that lead away from it.
  List<Binding, InExchange> outgoing;
  DoorCounts published_by;
};

}  // namespace koine
