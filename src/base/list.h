#pragma once

#include <boost/intrusive/list.hpp>

namespace koine {

/// Puts its owner on at most one `List` with this tag, without allocating. The owner leaves the
/// list when it is destroyed.
template <typename Tag>
using ListHook =
    boost::intrusive::list_base_hook<boost::intrusive::tag<Tag>,
                                     boost::intrusive::link_mode<boost::intrusive::auto_unlink>>;

template <typename T, typename Tag>
using List = boost::intrusive::list<T, boost::intrusive::base_hook<ListHook<Tag>>,
                                    boost::intrusive::constant_time_size<false>>;

template <typename Tag>
[[nodiscard]] bool is_listed(const ListHook<Tag>& hook) {
  return hook.is_linked();
}

template <typename Tag>
void unlist(ListHook<Tag>& hook) {
  hook.unlink();
}

}  // namespace koine
