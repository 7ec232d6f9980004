#pragma once

#include <map>
#include <string>

#include "base/list.h"
#include "core/types.h"

namespace koine {

struct Destination;
struct Exchange;

struct InExchange;
struct UnderKey;

struct Binding : ListHook<InExchange>, ListHook<UnderKey> {
  Exchange* source = nullptr;
  Destination* destination = nullptr;
  std::string key;
  Table arguments;
};

using BindingsUnderKey = List<Binding, UnderKey>;

/// What an exchange can route to: a queue or another exchange. It owns the bindings that lead to
/// it.
struct Destination {
  enum class Kind : std::uint8_t { Queue, Exchange };
  /// By the source's id and the key.
  using Bindings = std::multimap<std::pair<Id, std::string>, Binding>;

  Destination(Kind its_kind, Id its_id, std::string_view its_name)
      : kind(its_kind), id(its_id), name(its_name) {}

  /// `bindings.end()` if there is none.
  Bindings::iterator find_binding(Id source, std::string_view key, const Table& arguments);

  const Kind kind;
  const Id id;
  std::string name;
  Bindings bindings;
  /// The last routing that reached it, so that it gets one copy however many paths lead here.
  std::uint64_t routing = 0;
};

}  // namespace koine
