#pragma once

#include <map>
#include <set>

#include "journal/postgres/roll.h"

namespace koine {

// Which broker is to own which host. Every broker works it out from the same roll, so none needs to
// be told. Two that disagree do no harm, since only one claim can win. The catalog goes wherever
// the default host goes, so that one broker has all of a small cluster.

using HostNames = std::set<std::string, std::less<>>;

/// The id of a broker for each of `hosts` that has no owner: the one that will then have fewest.
[[nodiscard]] std::map<std::string, std::string> heirs_of(const postgres::Roll& roll,
                                                          const HostNames& hosts);

/// A host that `broker` should hand over, because another has two fewer.
[[nodiscard]] std::optional<std::string> host_to_give_up(const postgres::Roll& roll,
                                                         const HostNames& hosts,
                                                         const std::string& broker);

}  // namespace koine
