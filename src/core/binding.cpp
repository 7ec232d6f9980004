#include "core/binding.h"

namespace koine {

Destination::Bindings::iterator Destination::find_binding(Id source, std::string_view key,
                                                          const Table& arguments) {
  auto [binding, last] = bindings.equal_range({source, std::string(key)});
  for (; binding != last; ++binding) {
    if (equivalent(binding->second.arguments, arguments)) return binding;
  }
  return bindings.end();
}

}  // namespace koine
